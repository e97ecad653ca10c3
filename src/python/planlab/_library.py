"""The declarations of planlab.h, and the one way in which a session calls them."""

from __future__ import annotations

import ctypes
import operator
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable
from contextlib import closing
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, TypeVar

from planlab import errors

T = TypeVar("T")
Write = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t)


class Output(ctypes.Structure):
    _fields_ = [("write", Write), ("state", c_void_p), ("format", c_int), ("color", c_bool)]


class Error(ctypes.Structure):
    _fields_ = [
        ("kind", c_int),
        ("class_name", c_char_p),
        ("message", c_char_p),
        ("line", c_size_t),
        ("column", c_size_t),
        ("excerpt", c_char_p),
    ]


class Drawing(ctypes.Structure):
    _fields_ = [
        ("image", c_char_p),
        ("run", c_bool),
        ("steps", c_bool),
        ("textbook", c_bool),
        ("expressions", c_bool),
        ("dark", c_bool),
        ("direction", c_char_p),
        ("detail", c_char_p),
        ("most_operators", c_size_t),
    ]


# The result and then the parameters: pointer, string, optional string, bool, int, size or void.
_TYPES = {"p": c_void_p, "s": c_char_p, "o": c_char_p, "b": c_bool, "i": c_int, "z": c_size_t, "v": None}
_SIGNATURES = {
    "open": "p", "close": "vp", "set": "bpso", "add_folder": "bps", "load_rules": "bps",
    "define_rules": "bpss", "load_plugin": "bps", "disable": "bps", "cancel": "vp", "warnings": "sp",
    "rules": "bpop", "sql": "pps", "frame_free": "vp", "prepare": "bp", "schema": "bpp", "count": "bpp",
    "show": "bpiibp", "stream": "bpp", "cache": "bp", "uncache": "vp", "create_view": "bpsb",
    "explain": "bpop", "steps": "bpp", "draw": "bpspp", "picture": "bpspp", "trace": "bppp", "why": "bpsp",
    "to_sql": "bpsp", "read": "ppssop", "create": "ppos", "select": "ppp", "filter": "pps",
    "with_columns": "ppp", "rename": "ppss", "drop": "ppp", "to_df": "ppp", "alias": "pps", "distinct": "pp",
    "order_by": "ppp", "limit": "ppi", "offset": "ppi", "hint": "ppsp", "group_by": "ppopp", "join": "pppoo",
    "join_using": "pppop", "union": "ppp", "intersect": "pppb", "except": "pppb", "qualifier": "sp",
    "quote": "viszp", "from_arrow": "ppoppz", "save": "bpspz",
}  # fmt: skip


def _load() -> ctypes.CDLL:
    """A wheel carries an installation in its package. PLANLAB_HOME names another, such as build/."""
    home = Path(os.environ.get("PLANLAB_HOME") or Path(__file__).parent / "native")
    loaded = ctypes.CDLL(str(home.absolute() / "lib" / "libplanlab.so"))
    for name, signature in _SIGNATURES.items():
        function = getattr(loaded, f"planlab_{name}")
        function.restype, *parameters = (_TYPES[letter] for letter in signature)
        function.argtypes = parameters
    loaded.planlab_last_error.restype = POINTER(Error)
    loaded.planlab_last_error.argtypes = [c_void_p]
    return loaded


library = _load()
STRING, NAME, PATH = range(3)
EXECUTION_ERROR = 3


def encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, and got {type(text).__name__}")
    if "\0" in text:
        raise ValueError("a name, a path or SQL text can't hold a NUL character")
    return text.encode(errors="surrogateescape")


def quote(quoting: int, text: str) -> str:
    data = text.encode() if quoting == STRING else encode(text)
    sql = ctypes.create_string_buffer(6 * len(data) + 3)
    library.planlab_quote(quoting, data, len(data), sql)
    return sql.value.decode()


def _argument(letter: str, value: Any) -> Any:
    """C would read a wrong type as an address."""
    if letter == "s" or (letter == "o" and value is not None):
        return encode(os.fspath(value) if isinstance(value, os.PathLike) else value)
    if letter == "i":
        return max(-(2**31), min(operator.index(value), 2**31 - 1))  # ctypes would drop the high bits
    if isinstance(value, list):
        return (c_char_p * (len(value) + 1))(*map(encode, value))
    return ctypes.byref(value) if isinstance(value, ctypes.Structure) else value


def drawing_of(options: Iterable[tuple[str, Any]]) -> Drawing:
    drawing = Drawing()
    for name, value in options:
        if not hasattr(Drawing, name):
            raise TypeError(f"there is no drawing option {name!r}")
        setattr(drawing, name, _argument("o", value) if name in ("image", "direction", "detail") else value)
    return drawing


def exception_of(kind: int, report: bytes) -> errors.PySparkException:
    """From a planlab_error_kind and "[CLASS] message"."""
    text = report.decode(errors="replace").rstrip()
    condition = text[1:].partition("]")[0]
    if kind == EXECUTION_ERROR and ("OVERFLOW" in condition or condition.endswith("BY_ZERO")):
        return errors.ArithmeticException(text, condition)
    classes = (errors.PySparkException, errors.ParseException, errors.AnalysisException, errors.QueryExecutionException)
    return classes[kind](text, condition)


def save(path: str | os.PathLike[str], text: str) -> None:
    """Replaces the file whole, or not at all."""
    data = text.encode()
    with closing(Connection()) as connection:
        connection.call("save", connection.handle, path, data, len(data), slow=False)


class Connection:
    """A planlab_session. It takes calls from one thread at a time, and Ctrl-C cancels them."""

    def __init__(self) -> None:
        self.handle = c_void_p(library.planlab_open())
        if not self.handle:
            raise MemoryError
        self.lock = threading.RLock()
        self._closing = threading.RLock()  # keeps `cancel`, which can't wait for `lock`, from a freed session
        self._frames: set[int] = set()
        self.garbage: list[int] = []  # the collector may run during a call, so frames are freed before the next
        _connections.add(self)

    def abandon(self) -> None:
        """In a forked child, which has none of the session's threads, and so can neither use nor close it."""
        self.lock, self._closing = threading.RLock(), threading.RLock()
        self.handle = c_void_p()
        self._frames.clear()

    def close(self) -> None:
        with self.lock:
            while self._frames:
                library.planlab_frame_free(self._frames.pop())
            with self._closing:
                handle, self.handle = self.handle, c_void_p()
            library.planlab_close(handle)

    def cancel(self) -> None:
        with self._closing:
            if self.handle:
                library.planlab_cancel(self.handle)

    def interruptibly(self, work: Callable[[], T]) -> T:
        """Python handles a signal only between calls into C, so the main thread waits for another."""
        if threading.current_thread() is not threading.main_thread():
            return work()
        results: list[T] = []
        failures: list[BaseException] = []
        ended = threading.Event()

        def run() -> None:
            try:
                results.append(work())
            except BaseException as failure:  # noqa: BLE001 (raised again below)
                failures.append(failure)
            ended.set()

        thread = threading.Thread(target=run)
        try:
            thread.start()
            ended.wait()
        finally:
            while thread.ident and not ended.is_set():
                try:
                    self.cancel()
                    ended.wait(0.01)
                except KeyboardInterrupt:
                    pass
        if failures:
            raise failures[0]
        return results[0]

    def failure(self) -> errors.PySparkException:
        error = library.planlab_last_error(self.handle).contents
        return exception_of(error.kind, b"[%s] %s\n%s" % (error.class_name, error.message, error.excerpt))

    def warn(self) -> None:
        with self.lock:
            lines = library.planlab_warnings(self.handle) if self.handle else b""
        for line in lines.decode(errors="replace").splitlines():
            warnings.warn(line, stacklevel=2)

    def call(self, name: str, *arguments: Any, slow: bool = True) -> Any:
        function = getattr(library, f"planlab_{name}")
        values = list(map(_argument, _SIGNATURES[name][1:], arguments))
        with self.lock:
            if not self.handle:
                raise errors.PySparkException("The session was stopped, or is of the parent process.", "SESSION_STOPPED")
            while self.garbage:
                self._frames.remove(frame := self.garbage.pop())
                library.planlab_frame_free(frame)
            result = self.interruptibly(lambda: function(*values)) if slow else function(*values)
            if function.restype is None:
                return None
            if not result:
                raise self.failure()
            if function.restype is c_void_p:
                self._frames.add(result)
            elif function.restype is c_bool and name != "stream":  # its statement is still running
                self.warn()
            return result

    def text(self, name: str, *arguments: Any, slow: bool = True) -> str:
        """Calls a function whose last parameter is an output, and returns what it wrote."""
        pieces: list[bytes] = []

        def write(_state: int, data: int, size: int) -> bool:
            pieces.append(ctypes.string_at(data, size))
            return True

        self.call(name, *arguments, Output(Write(write)), slow=slow)
        return b"".join(pieces).decode(errors="replace")


def _abandon_all() -> None:
    for connection in _connections:
        connection.abandon()


_connections: weakref.WeakSet[Connection] = weakref.WeakSet()
os.register_at_fork(after_in_child=_abandon_all)
