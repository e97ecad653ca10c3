"""What an engine replies to a query, and how two replies differ."""

from decimal import Decimal
from typing import NamedTuple

from queries import ORDERED, PARTITION_TEST

# SQL leaves open which rows an expression runs on, so one plan may meet these where another doesn't.
OPEN_ERRORS = {
    "ARITHMETIC_OVERFLOW", "BINARY_ARITHMETIC_OVERFLOW", "CAST_OVERFLOW", "DATETIME_FIELD_OUT_OF_BOUNDS",
    "DATETIME_OVERFLOW", "INTERVAL_ARITHMETIC_OVERFLOW", "INVALID_ARRAY_INDEX", "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
    "NUMERIC_VALUE_OUT_OF_RANGE", "SCALAR_SUBQUERY_TOO_MANY_ROWS",
}  # fmt: skip


class Rows(NamedTuple):
    types: list
    rows: list


class Failure(NamedTuple):
    name: str
    message: str

    def is_open(self):
        """No form can keep clear of the last two: `corr` of a constant, and `rand` where a plan would repeat it."""
        is_corr = self.name == "DIVIDE_BY_ZERO" and "corr" in self.message
        return self.name in OPEN_ERRORS or is_corr or self.name == "INVALID_NON_DETERMINISTIC_EXPRESSIONS"


class Refusal(NamedTuple):
    """Spark's, which says nothing of planlab."""

    name: str


def spelt(type_name, value):
    """Decimals keep all their digits, and floats enough to agree."""
    if value is None:
        return None
    if type_name in ("float", "double"):
        return f"{float(value) + 0.0:.{6 if type_name == 'float' else 12}g}"
    return format(Decimal(value), "f") if type_name.startswith("decimal") else value


def rows_of(query, types, rows):
    rows = [list(map(spelt, types, row)) for row in rows]
    return Rows(types, rows if query.startswith(ORDERED) else sorted(rows, key=repr))


def fault(query, expected, found):
    """A name for the way in which two replies disagree, or None."""
    for reply in (expected, found):
        if isinstance(reply, Failure) and not reply.is_open():
            return reply.name
        if isinstance(reply, Rows) and query.startswith(PARTITION_TEST) and reply.rows != [[0]]:
            return "rows lost by partitioning"
    if expected == found or not isinstance(expected, Rows) or not isinstance(found, Rows):
        return None
    return "other rows" if expected.types == found.types else "other types"
