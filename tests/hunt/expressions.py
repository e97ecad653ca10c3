"""Random expressions of a given type, from the forms of forms.txt. A scope is a list of (text, type)."""

import re
from collections import defaultdict
from pathlib import Path

from fragments import Sql, optional
from values import COLUMN_TYPES, EXACT, INTEGERS, NUMBER, NUMBERS, TYPES, some_value

RESULT_TYPES = [*COLUMN_TYPES, NUMBER, NUMBER, "BOOL"]
VARIABLES = {"U": RESULT_TYPES, "N": NUMBERS, "M": NUMBERS, "I": INTEGERS, "X": EXACT}
HOLE = re.compile(r"<(=?)([A-Z]+)(:\w|)>")
CHOICE = re.compile(r"\{(.*?)\}")


def read_forms():
    """By kind and type. Those for any type are under "*"."""
    forms, keys = defaultdict(list), []
    for line in Path(__file__).with_name("forms.txt").read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"\[(\w+): (.*)\]", line):
            keys = [(heading[1], type_name) for type_name in heading[2].split()]
        elif line and not line.startswith("#"):
            for key in keys:
                forms[key].append(line)
    return forms


FORMS = read_forms()


class Expressions:
    """`subquery` is a callback that may make one of a type over a scope, or give None."""

    def __init__(self, random):
        self.random = random

    def chance(self, share):
        return self.random.random() < share

    def some_type(self, scope, among=RESULT_TYPES):
        present = [type_name for _, type_name in scope if type_name in among]
        return self.random.choice(present if present and self.chance(0.85) else among)

    def constant(self, type_name):
        stored = self.random.choice(EXACT) if type_name == NUMBER else type_name
        return Sql(TYPES[stored].literal(None if self.chance(0.05) else some_value(self.random, stored)), type_name=type_name)

    def form(self, kind, type_name, any_type=0.2):
        own, general = FORMS[kind, type_name], FORMS[kind, "*"]
        return self.random.choice(general if general and (not own or self.chance(any_type)) else own)

    def fill(self, form, type_name, scope, depth, subquery=None):
        form = CHOICE.sub(lambda choice: self.random.choice(choice[1].split("|")), form)
        first, *pieces = (piece.replace("$T", TYPES[type_name].sql) if "$T" in piece else piece for piece in HOLE.split(form))
        types, named, parts = {"T": type_name}, {}, [first]
        for is_constant, wanted, name, after in zip(*[iter(pieces)] * 4):
            if wanted in VARIABLES and wanted not in types:
                types[wanted] = self.some_type(scope, VARIABLES[wanted])
            wanted = types.get(wanted, wanted)
            if name not in named or not name:
                named[name] = self.constant(wanted) if is_constant else self.expression(wanted, scope, depth - 1, subquery)
                if name and re.search(r"SELECT.*(rand|TABLESAMPLE)", str(named[name])):  # its copies could differ
                    named[name] = self.expression(wanted, scope, depth - 1)
            parts += [named[name], after]
        return Sql(*parts, type_name=type_name)

    def expression(self, type_name, scope, depth, subquery=None):
        columns = [text for text, its_type in scope if its_type == type_name]
        if depth <= 0 or self.chance(0.12 if type_name == "BOOL" else 0.55 if columns else 0.2):
            if columns and self.chance(0.92):
                return Sql(self.random.choice(columns), type_name=type_name)
            is_comparison = type_name == "BOOL" and depth > -2
            return self.fill("(<U> <= <U>)", type_name, scope, depth) if is_comparison else self.constant(type_name)
        made = subquery and self.chance(0.15) and subquery(type_name, scope)
        made = made or self.fill(self.form("rare" if self.chance(0.35) else "common", type_name), type_name, scope, depth, subquery)
        operands = [part for part in made.parts if getattr(part, "type_name", None) == type_name]
        made.simpler = [*columns[:1], self.constant(type_name), *operands]
        return made

    def aggregate(self, type_name, scope, subquery=None):
        if self.chance(0.35 if FORMS["grouped", type_name] else 0.05):
            return self.fill(self.form("grouped", type_name, 0.05), type_name, scope, 2)
        made = self.fill(self.form("aggregate", type_name), type_name, scope, 2, subquery)
        if self.chance(0.12):
            made.parts.append(optional(" FILTER (WHERE ", self.expression("BOOL", scope, 1), ")"))
        return made

    def order_by(self, keys):
        ways = ["", "", " DESC", " NULLS LAST", " DESC NULLS FIRST"]
        return " ORDER BY " + ", ".join(key + self.random.choice(ways) for key in self.random.sample(keys, len(keys)))

    def frame(self, unit, distances):
        bounds = ["UNBOUNDED PRECEDING", *(f"{d} PRECEDING" for d in reversed(distances)), "CURRENT ROW"]
        bounds += [*(f"{d} FOLLOWING" for d in distances), "UNBOUNDED FOLLOWING"]
        start = self.random.randrange(len(bounds) - 1)
        return f" {unit} BETWEEN {bounds[start]} AND {self.random.choice(bounds[max(start, 1) :])}"

    def window(self, type_name, scope, may_count_rows):
        """Equal rows can swap places, so only one window of a SELECT may count rows, and it sorts by all columns."""
        names = [text for text, _ in scope]
        partition = "PARTITION BY " + ", ".join(self.random.choices(names, k=self.random.choice([1, 1, 2]))) if self.chance(0.6) else ""
        key, key_type = self.random.choice(scope)
        kind, order, frame = "aggregate", self.order_by([key]), ""
        if may_count_rows and self.chance(0.5):
            kind, order = self.random.choice(["counting", "aggregate"]), self.order_by(names)
        elif FORMS["ranking", type_name] and self.chance(0.6):
            kind = "ranking"
        elif self.chance(0.4):
            distances = {"INT": ["1", "3"], "LONG": ["2"], "MONEY": ["1"], "DATE": ["1"], "TIME": ["INTERVAL 1 DAY"]}
            frame = self.frame("RANGE", distances.get(key_type, []))
        elif self.chance(0.5):
            order = ""
        call = self.fill(self.form(kind, type_name, 0.3), type_name, scope, 2)
        if order.count(",") + 1 == len(names) and may_count_rows and order and not frame:
            has_own_frame = re.match("lag|lead|row_number|ntile|.*rank|cume_dist", call.parts[0])
            frame = "" if has_own_frame else self.frame("ROWS", ["1", "2"])
        return Sql(call, f" OVER ({partition}{order}{frame})", simpler=[self.constant(type_name)])
