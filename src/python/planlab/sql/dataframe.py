"""A planlab_frame under the names of PySpark's DataFrame."""

from __future__ import annotations

import ctypes
import gc
import json
import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial, reduce
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any

from planlab import _arrow
from planlab._library import EXECUTION_ERROR, NAME, PATH, drawing_of, exception_of, quote
from planlab.errors import AnalysisException
from planlab.notebook import Picture, Trace
from planlab.sql import functions
from planlab.sql.column import Column, column, flattened, items, literal, required, sort_keys
from planlab.sql.group import GroupedData
from planlab.sql.types import BooleanType, NumericType, Row, StringType, StructField, StructType, _row_class
from planlab.sql.window import Window

if TYPE_CHECKING:
    from planlab.sql.session import SparkSession


# Analysis starts from the leaves each time, so checking each frame of a long chain would take the square of its length.
_MOST_CHECKED_STEPS = 100


def _named(name: str) -> Column:
    return Column(quote(NAME, name))


def _is_missing(field: StructField) -> Column:
    value = _named(field.name)
    return value.isNull() | value.isNaN() if field.dataType.simpleString() in ("float", "double") else value.isNull()


def _statistic(function: str, field: StructField) -> Column:
    """For `describe`."""
    value = _named(field.name)
    needs_number = function in ("mean", "stddev") and field.dataType == StringType()
    return functions.call_function(function, value.try_cast("double") if needs_number else value).cast("string")


class DataFrame:
    def __init__(self, session: SparkSession, handle: int, steps: int = 1) -> None:
        self.sparkSession = session
        self._steps = steps  # the calls that built it, with those of each input
        self._connection = session._connection
        self._handle = ctypes.c_void_p(handle)
        weakref.finalize(self, self._connection.garbage.append, handle)

    def _call(self, name: str, *arguments: Any) -> Any:
        return self._connection.call(name, self._handle, *arguments)

    def _text(self, name: str, *arguments: Any) -> str:
        return self._connection.text(name, self._handle, *arguments)

    def _then(self, name: str, *arguments: Any, other_steps: int = 0) -> DataFrame:
        """As in Spark, a frame is analyzed when it is made."""
        handle = self._connection.call(name, self._handle, *arguments, slow=False)
        frame = DataFrame(self.sparkSession, handle, self._steps + other_steps + 1)
        if frame._steps <= _MOST_CHECKED_STEPS:
            frame._call("prepare")
        return frame

    def _with(self, name: str, other: DataFrame, *arguments: Any) -> DataFrame:
        if required(DataFrame, "the other side", other)._connection is not self._connection:
            raise AnalysisException("The two frames belong to different sessions.", "SESSION_NOT_SAME")
        return self._then(name, other._handle, *arguments, other_steps=other._steps)

    # ---- Columns ----

    @cached_property
    def schema(self) -> StructType:
        schema = StructType()
        for field in json.loads(self._text("schema")):
            schema.add(field["name"], field["type"], field["nullable"])
        return schema

    @property
    def columns(self) -> list[str]:
        return self.schema.fieldNames()

    @cached_property
    def _column_set(self) -> frozenset[str]:
        return frozenset(self.columns)

    @property
    def dtypes(self) -> list[tuple[str, str]]:
        return [(field.name, field.dataType.simpleString()) for field in self.schema]

    def printSchema(self) -> None:
        print(self.schema.treeString())

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, Column):
            return self.filter(item)
        if isinstance(item, (list, tuple)):
            return self.select(*item)
        name = quote(NAME, self.columns[item]) if isinstance(item, int) else item
        if isinstance(item, str) and item not in self._column_set:
            self.select(item)._call("prepare")  # raises if there is no such column
        qualifier = self._connection.call("qualifier", self._handle, slow=False).decode()
        return Column(f"{qualifier}.{quote(PATH, name)}")

    def __getattr__(self, name: str) -> Column:
        if name.startswith("__") or "_handle" not in vars(self) or name not in self._column_set:
            raise AttributeError(f"a DataFrame has no attribute or column {name!r}")
        bound: Column = self[name]
        return bound

    def __repr__(self) -> str:
        return f"DataFrame[{', '.join(f'{name}: {kind}' for name, kind in self.dtypes)}]"

    # ---- Transformations ----

    def select(self, *cols: Any) -> DataFrame:
        return self._then("select", items(flattened(cols)))

    def selectExpr(self, *expr: str | list[str]) -> DataFrame:
        return self._then("select", flattened(expr))

    def filter(self, condition: Column | str) -> DataFrame:
        text = condition if isinstance(condition, str) else required(Column, "a condition", condition)._sql
        return self._then("filter", text)

    where = filter

    def withColumns(self, colsMap: dict[str, Column]) -> DataFrame:
        named = (required(Column, f"the value of {name!r}", value).alias(name) for name, value in colsMap.items())
        return self._then("with_columns", items(named))

    def withColumn(self, colName: str, col: Column) -> DataFrame:
        return self.withColumns({colName: col})

    def withColumnRenamed(self, existing: str, new: str) -> DataFrame:
        return self._then("rename", existing, new)

    def withColumnsRenamed(self, colsMap: dict[str, str]) -> DataFrame:
        return reduce(lambda frame, names: frame.withColumnRenamed(*names), colsMap.items(), self)

    def drop(self, *cols: Column | str) -> DataFrame:
        return self._then("drop", items(_named(each) if isinstance(each, str) else each for each in cols))

    def toDF(self, *cols: str) -> DataFrame:
        return self._then("to_df", list(cols))

    def alias(self, alias: str) -> DataFrame:
        return self._then("alias", alias)

    def distinct(self) -> DataFrame:
        return self._then("distinct")

    def dropDuplicates(self, subset: list[str] | None = None) -> DataFrame:
        if not subset:
            return self.distinct()
        keys = list(map(_named, subset))
        place = functions.row_number().over(Window.partitionBy(keys).orderBy(keys))
        return self.withColumn("__place", place).filter("__place = 1").drop("__place")

    drop_duplicates = dropDuplicates

    def orderBy(self, *cols: Any, ascending: bool | list[bool] = True) -> DataFrame:
        directions = ascending if isinstance(ascending, list) else repeat(ascending)
        keys = (
            key if rises else column(key).desc() for key, rises in zip(flattened(cols), chain(directions, repeat(True)))
        )
        return self._then("order_by", sort_keys(keys))

    sort = orderBy

    def limit(self, num: int) -> DataFrame:
        return self._then("limit", num)

    def offset(self, num: int) -> DataFrame:
        return self._then("offset", num)

    def hint(self, name: str, *parameters: Any) -> DataFrame:
        return self._then("hint", name, items(flattened(parameters)))

    def repartition(self, numPartitions: Any, *cols: Any) -> DataFrame:
        return self.hint("repartition", numPartitions, *cols)

    def coalesce(self, numPartitions: int) -> DataFrame:
        return self.hint("coalesce", numPartitions)

    def transform(self, func: Callable[..., DataFrame], *args: Any, **kwargs: Any) -> DataFrame:
        return func(self, *args, **kwargs)

    def join(self, other: DataFrame, on: Any = None, how: str | None = None) -> DataFrame:
        keys = [] if on is None else flattened((on,))
        if keys and isinstance(keys[0], str):
            return self._with("join_using", other, how, keys)
        return self._with("join", other, how, " AND ".join(map(literal, keys)) or None)

    def crossJoin(self, other: DataFrame) -> DataFrame:
        return self.join(other)

    def union(self, other: DataFrame) -> DataFrame:
        return self._with("union", other)

    unionAll = union

    def unionByName(self, other: DataFrame, allowMissingColumns: bool = False) -> DataFrame:
        own, others = ({name.lower(): name for name in frame.columns} for frame in (self, other))
        names = own | {key: name for key, name in others.items() if key not in own}

        def aligned(frame: DataFrame, has: dict[str, str]) -> DataFrame:
            missing = functions.lit(None).alias
            return frame.select(
                [
                    missing(name) if allowMissingColumns and key not in has else _named(name)
                    for key, name in names.items()
                ]
            )

        return aligned(self, own).union(aligned(other, others))

    def intersect(self, other: DataFrame) -> DataFrame:
        return self._with("intersect", other, False)

    def intersectAll(self, other: DataFrame) -> DataFrame:
        return self._with("intersect", other, True)

    def subtract(self, other: DataFrame) -> DataFrame:
        return self._with("except", other, False)

    def exceptAll(self, other: DataFrame) -> DataFrame:
        return self._with("except", other, True)

    def groupBy(self, *cols: Any) -> GroupedData:
        return GroupedData(self, self._keys(cols))

    groupby = groupBy

    def rollup(self, *cols: Any) -> GroupedData:
        return GroupedData(self, self._keys(cols), "rollup")

    def cube(self, *cols: Any) -> GroupedData:
        return GroupedData(self, self._keys(cols), "cube")

    def _keys(self, cols: tuple[Any, ...]) -> list[Any]:
        return [self[key - 1] if isinstance(key, int) else key for key in flattened(cols)]

    def agg(self, *exprs: Column | dict[str, str]) -> DataFrame:
        return self.groupBy().agg(*exprs)

    # ---- Missing values: NULL, and NaN ----

    def _fields(self, subset: Any) -> StructType:
        return self.schema if subset is None else self.select([*map(_named, flattened((subset,)))]).schema

    def dropna(self, how: str = "any", thresh: int | None = None, subset: Any = None) -> DataFrame:
        if how not in ("any", "all"):
            raise ValueError(f"how is 'any' or 'all', not {how!r}")
        present = [~_is_missing(field) for field in self._fields(subset)]
        if thresh is not None:
            return self.filter(sum((each.cast("int") for each in present), functions.lit(0)) >= thresh)
        word, neutral = (" AND ", "true") if how == "any" else (" OR ", "false")
        return self.filter(word.join(map(literal, present)) or neutral)

    def fillna(self, value: Any, subset: Any = None) -> DataFrame:
        fillings: Iterable[tuple[StructField, Any]]
        if isinstance(value, dict):
            fillings = zip(self._fields(list(value)), value.values())
        else:
            kind = BooleanType if isinstance(value, bool) else StringType if isinstance(value, str) else NumericType
            fillings = ((field, value) for field in self._fields(subset or None) if isinstance(field.dataType, kind))
        filled, spelled = {}, {name.lower(): name for name in self.columns}
        for field, filling in fillings:
            typed = functions.lit(filling).cast(field.dataType)
            name = spelled[field.name.lower()]
            filled[name] = functions.when(_is_missing(field), typed).otherwise(_named(name))
        return self.withColumns(filled)

    @property
    def na(self) -> DataFrameNaFunctions:
        return DataFrameNaFunctions(self)

    def describe(self, *cols: Any) -> DataFrame:
        chosen = self.select(*cols) if cols else self
        fields = [field for field in chosen.schema if isinstance(field.dataType, (NumericType, StringType))]
        names = ("count", "mean", "stddev", "min", "max")
        cells = chosen.agg(functions.count("*"), *(_statistic(name, each) for name in names for each in fields)).head()
        rows = [(name, *cells[1 + i * len(fields) :][: len(fields)]) for i, name in enumerate(names)]
        columns = [StructField(name, StringType()) for name in ("summary", *(field.name for field in fields))]
        return self.sparkSession.createDataFrame(rows, StructType(columns))

    # ---- Views and caches ----

    def createTempView(self, name: str) -> None:
        self._call("create_view", name, False)

    def createOrReplaceTempView(self, name: str) -> None:
        self._call("create_view", name, True)

    def cache(self) -> DataFrame:
        self._call("cache")
        return self

    def persist(self, storageLevel: object = None) -> DataFrame:
        return self.cache()

    def unpersist(self, blocking: bool = False) -> DataFrame:
        self._call("uncache")
        return self

    # ---- Actions ----

    def count(self) -> int:
        rows = ctypes.c_longlong()
        self._call("count", ctypes.byref(rows))
        return rows.value

    def isEmpty(self) -> bool:
        return not self.limit(1).count()

    def show(self, n: int = 20, truncate: bool | int = True, vertical: bool = False) -> None:
        print(self._text("show", n, 20 if truncate is True else int(truncate), vertical), end="")

    def _batches(self) -> Iterator[list[Row]]:
        stream, schema, array = _arrow.Stream(), _arrow.Schema(), _arrow.Array()
        try:
            self._call("stream", stream)
            if stream.get_schema(ctypes.byref(stream), ctypes.byref(schema)):
                raise MemoryError
            fields = [schema.children[i].contents for i in range(schema.n_children)]
            make = partial(tuple.__new__, _row_class(tuple(field.name.decode(errors="replace") for field in fields)))
            while True:
                if self._connection.interruptibly(lambda: stream.get_next(ctypes.byref(stream), ctypes.byref(array))):
                    raise exception_of(EXECUTION_ERROR, stream.get_last_error(ctypes.byref(stream)))
                if not array.release:
                    self._connection.warn()
                    return
                columns = [_arrow.values(field, array.children[i].contents) for i, field in enumerate(fields)]
                rows = list(map(make, zip(*columns) if fields else repeat((), array.length)))
                _arrow.release(array)
                yield rows
        finally:
            for exported in (array, schema, stream):
                _arrow.release(exported)

    def toLocalIterator(self) -> Iterator[Row]:
        return chain.from_iterable(self._batches())

    def collect(self) -> list[Row]:
        collects_garbage = gc.isenabled()
        gc.disable()  # rows hold no cycles, and it would search them over and over
        try:
            with self._connection.lock:
                return list(self.toLocalIterator())
        finally:
            if collects_garbage:
                gc.enable()

    def take(self, num: int) -> list[Row]:
        return self.limit(num).collect()

    def tail(self, num: int) -> list[Row]:
        return self.offset(max(self.count() - num, 0)).collect()

    def first(self) -> Row | None:
        return next(iter(self.take(1)), None)

    def head(self, n: int | None = None) -> Any:
        return self.first() if n is None else self.take(n)

    def toArrow(self) -> Any:
        import pyarrow

        stream = _arrow.Stream()
        with self._connection.lock:
            try:
                self._call("stream", stream)
                with pyarrow.RecordBatchReader._import_from_c(ctypes.addressof(stream)) as reader:
                    table = self._connection.interruptibly(reader.read_all)
            except OSError:
                raise self._connection.failure() from None
            finally:
                _arrow.release(stream)
            self._connection.warn()
        return table

    def toPandas(self) -> Any:
        """By way of PyArrow. Timestamps are in UTC and have no zone, as those of `collect`."""
        import pyarrow

        table = self.toArrow()
        for index, field in enumerate(table.schema):
            if pyarrow.types.is_timestamp(field.type):
                table = table.set_column(index, field.name, table.column(index).cast(pyarrow.timestamp("us")))
        return table.to_pandas()

    # ---- Looking into the optimizer ----

    def explain(self, extended: bool | str | None = None, mode: str | None = None) -> None:
        mode = extended if isinstance(extended, str) else "extended" if extended else mode
        print(self._text("explain", mode and mode.lower()))

    def steps(self) -> None:
        """Prints each firing of a rule, with what it changed."""
        print(self._text("steps"), end="")

    def why(self, rule: str) -> None:
        """Prints where the rule fired, or else what stopped it."""
        print(self._text("why", rule), end="")

    def toSql(self, phase: str = "optimized") -> str:
        """The plan of a logical phase as Spark SQL."""
        return self._text("to_sql", phase)

    def plan(self, phase: str = "physical", **style: Any) -> Picture:
        """The picture of a phase. `style` takes the fields of planlab_drawing, such as dark=True."""
        return Picture(self._text("picture", phase, drawing_of({**style, "image": "svg"}.items())))

    def trace(self, **style: Any) -> Trace:
        """The page that steps through all phases."""
        return Trace(self._text("trace", drawing_of(style.items())))

    def draw(self, folder: str | os.PathLike[str], **style: Any) -> list[str]:
        """Writes all pictures into a folder, and returns their paths."""
        return self._text("draw", folder, drawing_of(style.items())).splitlines()


class DataFrameNaFunctions:
    def __init__(self, df: DataFrame) -> None:
        self.drop, self.fill = df.dropna, df.fillna
