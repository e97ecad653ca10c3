"""Column expressions, which travel to the library as SQL text."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeVar

from planlab._library import NAME, PATH, STRING, quote
from planlab.sql.types import DataType

if TYPE_CHECKING:
    from planlab.sql.window import WindowSpec

T = TypeVar("T")


def literal(value: Any, integer_suffix: str = "") -> str:
    """A Python value, or a Column, as SQL."""
    if isinstance(value, Column):
        return value._sql
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return quote(STRING, value)
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, int):
        return f"{value:d}{integer_suffix}"
    if isinstance(value, float):
        return f"{float(value)!r}D" if math.isfinite(value) else f"double('{value}')"
    if isinstance(value, Decimal):
        if not value.is_finite():
            raise ValueError(f"SQL's decimals have no {value}")
        return f"{value:f}BD"
    if isinstance(value, datetime):
        return f"TIMESTAMP '{datetime.isoformat(value)}'"
    if isinstance(value, date):
        return f"DATE '{value.isoformat()}'"
    if isinstance(value, timedelta):
        sign, size = "-" * (value.days < 0), abs(value)
        time = f"{size.seconds // 3600}:{size.seconds // 60 % 60}:{size.seconds % 60}.{size.microseconds:06}"
        return f"INTERVAL '{sign}{size.days} {time}' DAY TO SECOND"
    if isinstance(value, (bytes, bytearray)):
        return f"X'{value.hex()}'"
    if isinstance(value, list):
        return f"array({', '.join(literal(item, integer_suffix) for item in value)})"
    if hasattr(value, "tolist"):  # NumPy's
        return literal(value.tolist(), integer_suffix)
    raise TypeError(f"planlab has no SQL type for a {type(value).__name__}")


def column(value: Any) -> Column:
    """Where PySpark takes a column or its name."""
    if isinstance(value, Column):
        return value
    return Column(quote(PATH, value) if isinstance(value, str) else literal(value))


def required(kind: type[T], what: str, value: Any) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{what} must be a {kind.__name__}, not {type(value).__name__}")
    return value


def flattened(arguments: tuple[Any, ...]) -> list[Any]:
    """PySpark takes both f(a, b) and f([a, b])."""
    is_list = len(arguments) == 1 and isinstance(arguments[0], (list, tuple, set))
    return list(arguments[0] if is_list else arguments)


def items(values: Iterable[Any]) -> list[str]:
    """For a select list."""
    return [each._item for each in map(column, values)]


def sort_keys(values: Iterable[Any]) -> list[str]:
    return [each._sql + each._order for each in map(column, values)]


def _binary(template: str) -> Callable[[Column, Any], Column]:
    def method(self: Column, other: Any) -> Column:
        return Column(template.format(self._sql, literal(other)))

    return method


def _unary(template: str) -> Callable[[Column], Column]:
    def method(self: Column) -> Column:
        return Column(template.format(self._sql))

    return method


def _ordered(order: str) -> Callable[[Column], Column]:
    def method(self: Column) -> Column:
        return Column(self._sql, order=order)

    return method


class Column:
    """`sql` can be an operand, `item` can stand in a select list, and `order` follows a sort key."""

    def __init__(self, sql: str, item: str = "", order: str = "", branches: str = "") -> None:
        self._sql, self._item, self._order, self._branches = sql, item or sql, order, branches

    __add__, __radd__ = _binary("({0} + {1})"), _binary("({1} + {0})")
    __sub__, __rsub__ = _binary("({0} - {1})"), _binary("({1} - {0})")
    __mul__, __rmul__ = _binary("({0} * {1})"), _binary("({1} * {0})")
    __truediv__, __rtruediv__ = _binary("({0} / {1})"), _binary("({1} / {0})")
    __mod__, __rmod__ = _binary("({0} % {1})"), _binary("({1} % {0})")
    __pow__, __rpow__ = _binary("power({0}, {1})"), _binary("power({1}, {0})")
    __and__, __rand__ = _binary("({0} AND {1})"), _binary("({1} AND {0})")
    __or__, __ror__ = _binary("({0} OR {1})"), _binary("({1} OR {0})")
    __lt__, __le__ = _binary("({} < {})"), _binary("({} <= {})")
    __gt__, __ge__ = _binary("({} > {})"), _binary("({} >= {})")
    __eq__, __ne__ = _binary("({} = {})"), _binary("({} != {})")  # type: ignore[assignment]
    __neg__, __invert__ = _unary("(- {})"), _unary("(NOT {})")
    __getitem__ = getItem = _binary("{}[{}]")
    __iter__ = None

    eqNullSafe = _binary("({} <=> {})")
    bitwiseAND, bitwiseOR, bitwiseXOR = _binary("({} & {})"), _binary("({} | {})"), _binary("({} ^ {})")
    like, ilike, rlike = _binary("({} LIKE {})"), _binary("({} ILIKE {})"), _binary("({} RLIKE {})")
    contains = _binary("contains({}, {})")
    startswith, endswith = _binary("startswith({}, {})"), _binary("endswith({}, {})")
    isNull, isNotNull, isNaN = _unary("({} IS NULL)"), _unary("({} IS NOT NULL)"), _unary("isnan({})")
    asc, desc = _ordered(" ASC"), _ordered(" DESC")
    asc_nulls_first, asc_nulls_last = _ordered(" ASC NULLS FIRST"), _ordered(" ASC NULLS LAST")
    desc_nulls_first, desc_nulls_last = _ordered(" DESC NULLS FIRST"), _ordered(" DESC NULLS LAST")

    def alias(self, *names: str) -> Column:
        quoted = ", ".join(quote(NAME, name) for name in names)
        return Column(self._sql, f"{self._sql} AS {quoted if len(names) == 1 else f'({quoted})'}")

    name = alias

    def _cast(self, word: str, to: DataType | str) -> Column:
        return Column(f"{word}({self._sql} AS {to if isinstance(to, str) else to.simpleString()})")

    def cast(self, dataType: DataType | str) -> Column:
        return self._cast("CAST", dataType)

    astype = cast

    def try_cast(self, dataType: DataType | str) -> Column:
        return self._cast("TRY_CAST", dataType)

    def between(self, lowerBound: Any, upperBound: Any) -> Column:
        return Column(f"({self._sql} >= {literal(lowerBound)} AND {self._sql} <= {literal(upperBound)})")

    def isin(self, *values: Any) -> Column:
        listed = ", ".join(map(literal, flattened(values)))
        return Column(f"({self._sql} IN ({listed}))" if listed else "false")

    def substr(self, startPos: Column | int, length: Column | int) -> Column:
        return Column(f"substr({self._sql}, {literal(startPos)}, {literal(length)})")

    def _open_case(self) -> str:
        if not self._branches:
            raise ValueError("when() and otherwise() can only follow when()")
        return self._branches

    def when(self, condition: Column, value: Any) -> Column:
        branches = f"{self._open_case()} WHEN {required(Column, 'a condition', condition)._sql} THEN {literal(value)}"
        return Column(f"{branches} END", branches=branches)

    def otherwise(self, value: Any) -> Column:
        return Column(f"{self._open_case()} ELSE {literal(value)} END")

    def over(self, window: WindowSpec) -> Column:
        return Column(f"({self._sql} OVER ({window._sql()}))")

    def __bool__(self) -> bool:
        raise ValueError("a Column is no bool: use & for and, | for or, and ~ for not")

    def __repr__(self) -> str:
        return f"Column<'{self._item}{self._order}'>"
