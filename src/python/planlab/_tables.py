"""Handing many rows to the library as Arrow arrays: those of PyArrow, or ones made from Python values."""

from __future__ import annotations

import ctypes
import decimal
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from itertools import accumulate
from typing import Any

from planlab._arrow import EPOCH, Array, Schema, release
from planlab._library import encode

Exported = tuple[Schema, Any, int]  # the type of a row, an array of batches, and their number

# ---- From PyArrow ----


def _nearest_type(kind: Any) -> Any:
    """The library reads only one layout for each SQL type. As in Spark, a timestamp with no zone is in UTC."""
    import pyarrow as pa

    if pa.types.is_dictionary(kind):
        return _nearest_type(kind.value_type)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(_nearest_type(kind.value_type))
    if pa.types.is_decimal(kind) and kind.precision <= 38:
        return pa.decimal128(kind.precision, kind.scale)
    nearest = {
        "uint8": pa.int16(), "uint16": pa.int32(), "uint32": pa.int64(), "uint64": pa.decimal128(20, 0),
        "halffloat": pa.float32(), "large_string": pa.string(), "string_view": pa.string(),
        "large_binary": pa.binary(), "binary_view": pa.binary(), "fixed_size_binary": pa.binary(),
        "date64": pa.date32(), "timestamp": pa.timestamp("us", "UTC"), "duration": pa.duration("us"),
    }  # fmt: skip
    return nearest.get(str(kind).partition("[")[0], kind)


@contextmanager
def from_pyarrow(table: Any, names: list[str]) -> Iterator[Exported]:
    import pyarrow
    import pyarrow.compute

    options = pyarrow.compute.CastOptions
    columns = [each.cast(options=options(_nearest_type(each.type), allow_time_truncate=True)) for each in table.columns]
    table = pyarrow.table(columns, names)
    batches = table.to_batches()
    schema, arrays = Schema(), (Array * len(batches))()
    try:
        table.schema._export_to_c(ctypes.addressof(schema))
        for batch, exported in zip(batches, arrays):
            batch._export_to_c(ctypes.addressof(exported))
        yield schema, arrays, len(batches)
    finally:
        for exported in (schema, *arrays):
            release(exported)


# ---- From Python values ----

_MICROSECOND = timedelta(microseconds=1)
_UTC_EPOCH = EPOCH.replace(tzinfo=timezone.utc)
_UNROUNDED = decimal.Context(prec=decimal.MAX_PREC)


@dataclass
class _Column:
    format: str
    buffers: list[bytes]
    validity: bytes | None = None


def _bitmap(flags: Sequence[bool]) -> bytes:
    digits = bytes(reversed(flags)).translate(bytes.maketrans(b"\0\1", b"01"))
    return int(digits, 2).to_bytes((len(flags) + 7) // 8, "little")


def _numbers(arrow_format: str, code: str, values: Any) -> _Column:
    return _Column(arrow_format, [array(code, values).tobytes()])


def _pieces(arrow_format: str, pieces: Sequence[bytes]) -> _Column:
    return _Column(arrow_format, [array("i", accumulate(map(len, pieces), initial=0)).tobytes(), b"".join(pieces)])


def _timestamps(values: Sequence[datetime]) -> _Column:
    since = [value - (EPOCH if value.utcoffset() is None else _UTC_EPOCH) for value in values]
    return _numbers("tsu:UTC", "q", [span // _MICROSECOND for span in since])


def _decimals(values: Sequence[decimal.Decimal]) -> _Column:
    """With the most digits that any value has before the point, and after it."""
    whole = max(max(map(decimal.Decimal.adjusted, values)) + 1, 0)
    if whole > 38 or not all(map(decimal.Decimal.is_finite, values)):
        raise OverflowError
    with decimal.localcontext(_UNROUNDED):
        scale = -int(sum(values, decimal.Decimal(0)).as_tuple().exponent)  # an exact sum has the longest fraction
        if whole + scale > 38:
            raise OverflowError
        digits = [int(value.scaleb(scale)).to_bytes(16, "little", signed=True) for value in values]
    return _Column(f"d:{whole + scale},{scale}", [b"".join(digits)])


_ENCODERS: dict[type, Callable[[Any], _Column]] = {
    bool: lambda values: _Column("b", [_bitmap(values)]),
    int: lambda values: _numbers("l", "q", values),
    float: lambda values: _numbers("g", "d", values),
    str: lambda values: _pieces("u", list(map(str.encode, values))),
    bytes: lambda values: _pieces("z", values),
    date: lambda values: _numbers("tdD", "i", map((-EPOCH.toordinal()).__add__, map(date.toordinal, values))),
    datetime: _timestamps,
    timedelta: lambda values: _numbers("tDu", "q", [value // _MICROSECOND for value in values]),
    decimal.Decimal: _decimals,
}


def _column_of(values: Sequence[Any]) -> _Column | None:
    kinds = set(map(type, values))
    has_nulls = type(None) in kinds
    kinds.discard(type(None))
    if not kinds:
        return _Column("n", [])
    encoder = _ENCODERS.get(kinds.pop())
    if kinds or not encoder:
        return None
    valid = [value is not None for value in values] if has_nulls else []
    if has_nulls:
        filler = values[valid.index(True)]
        values = [filler if value is None else value for value in values]
    try:
        column = encoder(values)
    except OverflowError:
        return None
    column.validity = _bitmap(valid) if has_nulls else None
    return column


def _structs(arrow_format: str, name: str, length: int, buffers: list[Any], children: list[Any]) -> tuple[Schema, Array]:
    """ctypes keeps alive what a field points to. The library only borrows these, so they need no `release`."""
    count = len(children)
    schemas = (ctypes.POINTER(Schema) * count)(*(ctypes.pointer(schema) for schema, _ in children))
    arrays = (ctypes.POINTER(Array) * count)(*(ctypes.pointer(values) for _, values in children))
    addresses = ctypes.cast((ctypes.c_char_p * len(buffers))(*buffers), ctypes.POINTER(ctypes.c_void_p))
    return (
        Schema(format=arrow_format.encode(), name=encode(name), n_children=count, children=schemas),
        Array(length=length, null_count=-1, n_buffers=len(buffers), buffers=addresses, n_children=count, children=arrays),
    )


def from_rows(rows: Sequence[Sequence[Any]], names: list[str]) -> Exported | None:
    """None unless the rows are alike and each column holds one plain type. SQL's VALUES settles the rest."""
    if set(map(len, rows)) != {len(names)}:
        return None
    children = []
    for index, name in enumerate(names):
        column = _column_of([row[index] for row in rows])
        if not column:
            return None
        buffers = [column.validity, *column.buffers] if column.buffers else []
        children.append(_structs(column.format, name, len(rows), buffers, []))
    schema, batch = _structs("+s", "", len(rows), [None], children)
    return schema, batch, 1
