"""Reading an Arrow C stream into Python values, with no need for PyArrow."""

from __future__ import annotations

import ctypes
import decimal
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_int64, c_void_p
from datetime import date, datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import Any

Release = ctypes.CFUNCTYPE(None, c_void_p)
Get = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)


class Schema(ctypes.Structure):
    pass


class Array(ctypes.Structure):
    pass


Schema._fields_ = [
    *((name, c_char_p) for name in ("format", "name", "metadata")),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(Schema))),
    ("dictionary", c_void_p),
    ("release", Release),
    ("private_data", c_void_p),
]
Array._fields_ = [
    *((name, c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(Array))),
    ("dictionary", c_void_p),
    ("release", Release),
    ("private_data", c_void_p),
]


class Stream(ctypes.Structure):
    _fields_ = [
        ("get_schema", Get),
        ("get_next", Get),
        ("get_last_error", ctypes.CFUNCTYPE(c_char_p, c_void_p)),
        ("release", Release),
        ("private_data", c_void_p),
    ]


def release(exported: Schema | Array | Stream) -> None:
    if exported.release:
        exported.release(ctypes.byref(exported))


EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001 (as in PySpark, timestamps have no zone)
_FIRST_DAY = EPOCH.toordinal()
_EXACT = decimal.Context(prec=38)

# Arrow's format, the `struct` code of its values, and what turns one into Python's.
_FIXED: dict[str, tuple[str, Callable[[int], Any] | None]] = {
    "c": ("b", None),
    "s": ("h", None),
    "i": ("i", None),
    "l": ("q", None),
    "f": ("f", None),
    "g": ("d", None),
    "tiM": ("i", None),
    "tdD": ("i", lambda days: date.fromordinal(_FIRST_DAY + days)),
    "tsu": ("q", lambda microseconds: EPOCH + timedelta(0, 0, microseconds)),
    "tDu": ("q", lambda microseconds: timedelta(0, 0, microseconds)),
}
_BITS = [[bool(byte >> bit & 1) for bit in range(8)] for byte in range(256)]


def _numbers(address: int, code: Any, count: int) -> list[Any]:
    size = memoryview(b"").cast(code).itemsize
    numbers: list[Any] = memoryview(ctypes.string_at(address, size * count)).cast(code).tolist()
    return numbers


def _bits(address: int, count: int) -> list[bool]:
    return [bit for byte in ctypes.string_at(address, (count + 7) // 8) for bit in _BITS[byte]][:count]


def _slices(schema: Schema, array: Array, kind: str) -> list[Any]:
    ends = _numbers(array.buffers[1], "i", array.length + 1)
    whole: Any
    if kind == "+l":
        whole = values(schema.children[0].contents, array.children[0].contents)
    else:
        whole = ctypes.string_at(array.buffers[2], ends[-1])
    if kind == "u" and not whole.isascii():
        return [whole[start:end].decode(errors="replace") for start, end in pairwise(ends)]
    whole = whole.decode() if kind == "u" else whole
    return [whole[start:end] for start, end in pairwise(ends)]


def _decimals(array: Array, precision: int, scale: int) -> tuple[list[int], Callable[[int], Any]]:
    halves = _numbers(array.buffers[1], "q", 2 * array.length)
    digits = halves[::2]
    if precision > 18:
        digits = [high << 64 | low % 2**64 for low, high in zip(digits, halves[1::2])]
    return digits, partial(_EXACT.multiply, _EXACT.scaleb(1, -scale))


def values(schema: Schema, array: Array) -> list[Any]:
    """One column of an array that the library made, which has no offset."""
    kind, _, detail = schema.format.decode().partition(":")
    convert: Callable[[int], Any] | None = None
    items: list[Any]
    if kind == "n":
        return [None] * int(array.length)
    if kind == "b":
        items = _bits(array.buffers[1], array.length)
    elif kind == "d":
        items, convert = _decimals(array, *map(int, detail.split(",")))
    elif kind in _FIXED:
        code, convert = _FIXED[kind]
        items = _numbers(array.buffers[1], code, array.length)
    else:
        items = _slices(schema, array, kind)
    if array.null_count:
        items = [item if valid else None for item, valid in zip(items, _bits(array.buffers[0], array.length))]
    if convert:
        distinct = set(items) - {None}
        items = list(map(dict(zip(distinct, map(convert, distinct))).get, items))
    return items
