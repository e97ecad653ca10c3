#!/usr/bin/env python3
"""Times a million rows of TPC-H's orders through the command line and Python, beside DuckDB, in CPU seconds.

usage: interfaces.py DATA      Run it with the Python that install-peers names, from the repository's root.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
import pyarrow

os.environ.setdefault("PLANLAB_HOME", "build")
sys.path.insert(0, "src/python")

from planlab.sql import SparkSession

RUNS = 3


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and its children. The result is freed off the clock."""
    before = sum(os.times()[:4])
    _kept = work()
    return sum(os.times()[:4]) - before


def report(name: str, *sides: Callable[[], object]) -> None:
    ours, theirs = (min(cpu_seconds(side) for _ in range(RUNS)) for side in sides)
    print(f"{name:28}{ours:9.2f}{theirs:9.2f}{theirs / ours:8.1f}", flush=True)


def command(*words: str | Path) -> Callable[[], object]:
    return partial(subprocess.run, words, stdout=subprocess.DEVNULL, check=True)


def time_programs(ours: str, theirs: str) -> None:
    """DuckDB's COPY is faster than its shell's own CSV and JSON."""
    program, peer = Path(os.environ["PLANLAB_HOME"], "bin/planlab"), Path(sys.executable).with_name("duckdb")
    for name in ("csv", "json", "table"):
        copy = f"COPY ({theirs}) TO '/dev/stdout' (FORMAT {name})"
        other = command(peer, "-table", "-c", theirs) if name == "table" else command(peer, "-c", copy)
        report(f"run --format {name}", command(program, "run", "--format", name, ours), other)


def time_python(ours: str, theirs: str) -> None:
    spark, duck = SparkSession.builder.getOrCreate(), duckdb.connect()
    spark.sql(f"CREATE TABLE t AS {ours}")
    duck.sql(f"CREATE TABLE t AS {theirs}")
    frame = spark.table("t")
    report("collect()", frame.collect, lambda: duck.sql("FROM t").fetchall())
    report("toArrow()", frame.toArrow, lambda: duck.sql("FROM t").to_arrow_table())
    report("toPandas()", frame.toPandas, lambda: duck.sql("FROM t").df())

    def load(table: object) -> None:
        duck.register("given", table)
        duck.sql("CREATE OR REPLACE TABLE copy AS FROM given")

    table = frame.toArrow()
    report("createDataFrame(Arrow)", lambda: spark.createDataFrame(table), lambda: load(table))
    rows = duck.sql("FROM t").fetchall()
    names = table.column_names

    def load_rows() -> None:
        """Through PyArrow, since DuckDB's own way is a statement for each row."""
        load(pyarrow.table({name: [row[i] for row in rows] for i, name in enumerate(names)}))

    report("createDataFrame(tuples)", lambda: spark.createDataFrame(rows, names), load_rows)


orders = Path(sys.argv[1], "orders.parquet")
queries = f"SELECT * FROM parquet.`{orders}` LIMIT 1000000", f"SELECT * FROM '{orders}' LIMIT 1000000"
print(f"{'':28}{'planlab':>9}{'duckdb':>9}{'ratio':>8}")
time_programs(*queries)
time_python(*queries)
