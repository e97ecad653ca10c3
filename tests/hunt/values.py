"""The types that the hunt uses, under the short names that forms.txt gives them, and their values as text."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Type:
    sql: str
    usual: list  # few, so that joins and groups meet
    extreme: list
    numbered: Callable | None = None  # the nth of many values, for large tables

    def literal(self, text):
        if text is None:
            return f"CAST(NULL AS {self.sql})"
        if self.sql in ("INT", "BOOLEAN") and not text.startswith("-"):
            return text
        if self.sql.startswith("ARRAY"):
            return f"CAST(array({text[1:-1].replace('None', 'NULL')}) AS {self.sql})"
        quoted = "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
        return quoted if self.sql == "STRING" else f"CAST({quoted} AS {self.sql})"

    def from_text(self, column):
        """SQL that converts a column of these texts, for a format that lacks the type."""
        if not self.sql.startswith("ARRAY"):
            return f"CAST({column} AS {self.sql})"
        cases = (f"WHEN {TYPES['STRING'].literal(text)} THEN {self.literal(text)}" for text in self.usual + self.extreme)
        return f"CASE {column} {' '.join(cases)} END"


def integer(sql, bits, usual):
    half = 2 ** (bits - 1)
    return Type(sql, usual.split(), [str(half - 1), str(-half)], lambda n: str((n - 50 + half) % (2 * half) - half))


def real(sql):
    """Sums of these are exact in any order."""
    usual = ["0.0", "-0.0", "1.0", "2.0", "2.5", "-1.5", "100.0", "NaN", "Inf"]
    return Type(sql, usual, ["-Inf", "0.125"], lambda n: str(n / 4))


def moment(sql):
    usual = ["2020-01-01 00:00:00", "2020-01-01 12:30:00", "2021-01-01 00:00:01", "2020-02-29 23:59:59.5"]
    extreme = ["1969-12-31 23:59:59.999999", "2262-04-12 00:00:00"]
    return Type(sql, usual, extreme, lambda n: str(datetime.datetime.fromisoformat(usual[0]) + datetime.timedelta(seconds=997 * n)))


TYPES = {
    "BYTE": integer("TINYINT", 8, "0 1 2 -3 5"),
    "SHORT": integer("SMALLINT", 16, "0 1 2 -3 100"),
    "INT": integer("INT", 32, "0 1 2 3 5 -1 -4 7 100"),
    "LONG": integer("BIGINT", 64, "0 1 2 3 -2 7 4000000000 -4000000000"),
    "FLOAT": real("FLOAT"),
    "DOUBLE": real("DOUBLE"),
    "MONEY": Type("DECIMAL(7,2)", ["0.00", "1.00", "2.00", "2.50", "-1.25", "99999.99"], ["-99999.99", "0.05"], lambda n: f"{n / 20:.2f}"),
    "WIDE": Type(
        "DECIMAL(25,3)", ["0.000", "1.000", "2.500", "-0.001", "12345678901234567890.123"],
        ["9223372036854775.807", "-9223372036854775.809"], lambda n: f"{n**4}.125",
    ),
    "STRING": Type(
        "STRING", ["a", "b", "ab", "Ab", "ba", "a%", "1", "é", "a string of some length", "a string of some width"],
        ["", " a ", "it's", "ß😀", "2020-01-02", "2.50"], lambda n: ["", "a", "a string of some "][n % 3] + str(n),
    ),
    "BINARY": Type("BINARY", ["a", "ab", "é", "bytes past the inline size"], [""], hex),
    "BOOL": Type("BOOLEAN", ["true", "false"], ["true"]),
    "DATE": Type(
        "DATE", ["2020-01-01", "2020-01-02", "2020-02-29", "2021-01-01", "1969-12-31"], ["1582-10-10", "9999-12-31"],
        lambda n: str(datetime.date(2019, 1, 1) + datetime.timedelta(n % 3000)),
    ),
    "TIME": moment("TIMESTAMP"),
    "LOCAL": moment("TIMESTAMP_NTZ"),
    "MONTHS": Type("INTERVAL YEAR TO MONTH", ["0-0", "0-1", "1-0", "-0-11"], ["400-1"]),
    "SECONDS": Type("INTERVAL DAY TO SECOND", ["0 00:00:00", "1 00:00:00", "0 12:30:00", "-2 00:00:00.5"], ["0 00:00:00.000001"]),
    "INTS": Type("ARRAY<INT>", ["[]", "[1]", "[1, 2]", "[2, 1, 2]", "[None, 3]"], ["[None]"]),
    "WORDS": Type("ARRAY<STRING>", ["[]", "['a']", "['b', 'a', None]", "['a string of some length', 'ab']"], ["['']"]),
}  # fmt: skip

# NUMBER stands for whichever type Spark's coercion gives. No table has it, and it may be inexact.
NUMBER = "NUMBER"
INTEGERS = ["BYTE", "SHORT", "INT", "LONG"]
EXACT = [*INTEGERS, "MONEY", "WIDE"]
NUMBERS = [*EXACT, "FLOAT", "DOUBLE", NUMBER]
COLUMN_TYPES = ["INT"] * 8 + ["STRING"] * 3 + ["LONG", "DOUBLE", "MONEY", "DATE", *TYPES]


def some_value(random, name):
    return random.choice(TYPES[name].extreme if random.random() < 0.04 else TYPES[name].usual)
