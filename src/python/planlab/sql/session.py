"""Sessions, their settings, and their catalog."""

from __future__ import annotations

import importlib.util
import os
import re
import sys
import threading
import warnings
import weakref
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from planlab import _tables
from planlab._library import NAME, PATH, Connection, quote
from planlab.errors import PySparkException
from planlab.notebook import load_ipython_extension
from planlab.sql.column import literal
from planlab.sql.dataframe import DataFrame
from planlab.sql.readwriter import DataFrameReader, setting_text
from planlab.sql.types import DataType, Row, StructType

_MOST_INLINE_VALUES = 1000
_NAMED_COLUMN = re.compile(r"\s*(`|\w+\s*:|(?!interval\s+(year|month|day|hour|minute|second)\b)\w+\s+\w)", re.IGNORECASE)


class RuntimeConfig:
    def __init__(self, session: SparkSession) -> None:
        self._session = session

    def set(self, key: str, value: Any) -> None:
        self._session._call("set", key, setting_text(value))

    def unset(self, key: str) -> None:
        self._session._call("set", key, None)

    def get(self, key: str, default: str | None = None) -> str:
        try:
            return str(self._session.sql(f"SET {quote(NAME, key)}").collect()[0][1])
        except PySparkException:
            if default is None:
                raise
            return default


class Catalog:
    def __init__(self, session: SparkSession) -> None:
        self._session = session

    def dropTempView(self, viewName: str) -> None:
        self._session.sql(f"DROP VIEW IF EXISTS {quote(PATH, viewName)}")

    def cacheTable(self, tableName: str) -> None:
        self._session.sql(f"CACHE TABLE {quote(PATH, tableName)}")

    def uncacheTable(self, tableName: str) -> None:
        self._session.sql(f"UNCACHE TABLE {quote(PATH, tableName)}")

    def clearCache(self) -> None:
        self._session.sql("CLEAR CACHE")


class Builder:
    """Each call returns a new one, so `SparkSession.builder` stays empty."""

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        self._settings = dict(settings or {})

    def config(self, key: str | None = None, value: Any = None, *, map: Mapping[str, Any] | None = None) -> Builder:
        return Builder({**self._settings, **({key: value} if key else {}), **(map or {})})

    def appName(self, name: str) -> Builder:
        return self

    def master(self, master: str) -> Builder:
        if master != "local" and not master.startswith("local["):
            raise ValueError(f"planlab runs in this process, so the master is local[N], not {master!r}")
        threads = master.removeprefix("local").strip("[]").split(",")[0] or "1"
        return self.config("planlab.threads", 0 if threads == "*" else threads)

    def _configured(self, session: SparkSession) -> SparkSession:
        """A program for Spark may set much that means nothing here, such as the memory of executors."""
        known = {row[0] for row in session.sql("SET").collect()}
        for key, value in self._settings.items():
            if key in known or not key.startswith("spark."):
                session.conf.set(key, value)
            else:
                warnings.warn(f"planlab has no setting {key}, and ignores it", stacklevel=3)
        return session

    def create(self) -> SparkSession:
        return self._configured(SparkSession())

    def getOrCreate(self) -> SparkSession:
        with SparkSession._lock:
            SparkSession._active = SparkSession.getActiveSession() or SparkSession()
            return self._configured(SparkSession._active)


def _tuples(data: Any, names: list[str]) -> tuple[list[Any], list[str]]:
    """The rows of a table or a list, and the names of their columns if none are given."""
    if hasattr(data, "itertuples"):  # pandas, where there is no PyArrow
        plain = data.astype(object).where(data.notna(), None)
        return list(plain.itertuples(index=False, name=None)), names or list(map(str, data.columns))
    rows = data.tolist() if hasattr(data, "tolist") else list(data)  # NumPy's arrays have that
    if rows and isinstance(rows[0], dict):
        keys = list(dict.fromkeys(key for row in rows for key in sorted(row)))
        keys = names if set(names) & set(keys) else keys
        return [[row.get(key) for key in keys] for row in rows], names or keys
    own = (rows[0].__fields__ if isinstance(rows[0], Row) else getattr(rows[0], "_fields", ())) if rows else ()
    return [row if isinstance(row, (tuple, list)) else (row,) for row in rows], names or list(own)


def _padded(names: list[str], own: list[str]) -> list[str]:
    """As in Spark, the columns past those that are named keep their own names."""
    if len(names) > len(own):
        raise ValueError(f"there are {len(names)} names for {len(own)} columns")
    return names + own[len(names) :]


class SparkSession:
    builder: ClassVar[Builder] = Builder()
    _active: ClassVar[SparkSession | None] = None
    _lock: ClassVar[threading.Lock] = threading.Lock()

    def __init__(self) -> None:
        self._connection = Connection()
        self._close = weakref.finalize(self, self._connection.close)
        if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
            load_ipython_extension(shell)

    def _call(self, name: str, *arguments: Any) -> Any:
        return self._connection.call(name, self._connection.handle, *arguments)

    def _frame(self, name: str, *arguments: Any) -> DataFrame:
        frame = DataFrame(self, self._call(name, *arguments))
        frame._call("prepare")
        return frame

    @classmethod
    def getActiveSession(cls) -> SparkSession | None:
        return cls._active if cls._active and cls._active._connection.handle else None

    def newSession(self) -> SparkSession:
        return SparkSession()

    def stop(self) -> None:
        self._close()

    def interruptAll(self) -> None:
        """Cancels the call that another thread is in."""
        self._connection.cancel()

    def __enter__(self) -> SparkSession:  # noqa: PYI034 (Python 3.10 has no Self)
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def conf(self) -> RuntimeConfig:
        return RuntimeConfig(self)

    @property
    def catalog(self) -> Catalog:
        return Catalog(self)

    @property
    def read(self) -> DataFrameReader:
        return DataFrameReader(self)

    def sql(self, sqlQuery: str) -> DataFrame:
        return self._frame("sql", sqlQuery)

    def table(self, tableName: str) -> DataFrame:
        return self.sql(f"TABLE {quote(PATH, tableName)}")

    def range(self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None) -> DataFrame:
        start, end = (0, start) if end is None else (start, end)
        return self.sql(f"SELECT * FROM range({start:d}, {end:d}, {step:d})")

    def createDataFrame(self, data: Iterable[Any], schema: DataType | str | Iterable[str] | None = None) -> DataFrame:
        """From tuples, Rows or dicts, or from a table of pandas or PyArrow."""
        if isinstance(schema, DataType):
            schema = schema.toDDL() if isinstance(schema, StructType) else schema.simpleString()
        types, names = None, [] if isinstance(schema, str) else list(schema or ())
        if isinstance(schema, str):
            types = schema if _NAMED_COLUMN.match(schema) else f"value {schema}"
            names = self._frame("create", types, "").columns
        if hasattr(data, "itertuples") and importlib.util.find_spec("pyarrow"):
            data = importlib.import_module("pyarrow").Table.from_pandas(data, preserve_index=False)
        if hasattr(data, "column_names"):
            with _tables.from_pyarrow(data, _padded(names, data.column_names)) as exported:
                return self._frame("from_arrow", types, *exported)
        return self._frame_of_rows(*_tuples(data, names), types)

    def _frame_of_rows(self, rows: list[Any], names: list[str], types: str | None) -> DataFrame:
        """A few rows stand in the plan, as a LocalRelation."""
        width = len(rows[0]) if rows else 0
        if len(rows) * width > _MOST_INLINE_VALUES:
            columns = _tables.from_rows(rows, _padded(names, [f"_{i + 1}" for i in range(width)]))
            if columns:
                return self._frame("from_arrow", types, *columns)
        values = ", ".join(f"({', '.join([literal(value, 'L') for value in row])})" for row in rows)
        frame = self._frame("create", types, values)
        return frame.toDF(*_padded(names, frame.columns)) if names and not types else frame

    # ---- Not in PySpark ----

    def addFolder(self, folder: str | os.PathLike[str]) -> None:
        """Each CSV file, Parquet file or folder in it becomes a table."""
        self._call("add_folder", folder)

    def loadRules(self, path: str | os.PathLike[str]) -> None:
        self._call("load_rules", path)

    def defineRules(self, source: str, name: str = "rules") -> None:
        """Defining the same name again replaces its rules."""
        self._call("define_rules", name, source)

    def loadPlugin(self, path: str | os.PathLike[str]) -> None:
        self._call("load_plugin", path)

    def disableRules(self, glob: str) -> None:
        self._call("disable", glob)

    def showRules(self, name: str | None = None) -> None:
        """The schedule, or one rule."""
        print(self._connection.text("rules", self._connection.handle, name), end="")
