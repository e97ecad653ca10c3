#!/usr/bin/env python3
"""Writes the fuzzers' first inputs, from the project's own files. usage: seeds.py FOLDER"""

import gzip
import importlib.util
import re
import sys
from pathlib import Path
from random import Random

sys.dont_write_bytecode = True
sys.path.append("tests/hunt")
from queries import Queries
from tables import Table


def found(pattern, *globs):
    texts = [path.read_text() for glob in globs for path in sorted(Path().glob(glob))]
    return [match.encode() for text in texts for match in re.findall(pattern, text, re.MULTILINE | re.DOTALL)]


def csv_files():
    for path in sorted(Path("tutorials/data").glob("*.csv")):
        clean = b"".join(path.read_bytes().splitlines(keepends=True)[:6])
        yield from (clean, clean.replace(b",", b";").replace(b".", b","), clean.replace(b"\n", b",\r\n"))
        yield from (b"\xef\xbb\xbfA title\n\n" + clean.replace(b",", b"\t"), gzip.compress(clean, mtime=0))
    yield b'a,b,c\n1,"two\nlines, ""quoted""",14 Mar 2022\n 2 ,,2022-03-14 10:00:00.5\n1e9,true,3/14/2022\n'


def parquet_files():
    yield from (path.read_bytes() for path in sorted(Path("tutorials/data").rglob("*.parquet")))
    if not importlib.util.find_spec("pyarrow"):
        return
    import pyarrow as pa
    from pyarrow import parquet

    numbers = [None if i % 7 == 0 else i * i % 50 for i in range(40)]
    kinds = [
        (pa.array(numbers, pa.int32()), "DELTA_BINARY_PACKED"),
        (pa.array(numbers, pa.float64()), "BYTE_STREAM_SPLIT"),
        (pa.array([f"word {n}" for n in numbers]), "DELTA_BYTE_ARRAY"),
        (pa.array([f"word {n}" for n in numbers]), "DELTA_LENGTH_BYTE_ARRAY"),
        (pa.array(numbers, pa.decimal128(20, 2)), "PLAIN"),
        (pa.array(numbers, pa.timestamp("ns")), "PLAIN"),
        (pa.array([n and n % 2 == 0 or None for n in numbers], pa.bool_()), "RLE"),
        (pa.array([[[n], []] if n else None for n in numbers]), None),
    ]
    for number, (column, encoding) in enumerate(kinds * 3):
        encoded = encoding and number % 3 > 0
        sink = pa.BufferOutputStream()
        parquet.write_table(
            pa.table({"a": numbers, "b": column, "c": column}), sink, row_group_size=25, write_batch_size=8,
            data_page_size=16, data_page_version=["1.0", "2.0"][number % 2], write_page_index=number % 4 < 2,
            compression=["none", "snappy", "none", "gzip", "none", "zstd", "lz4", "none", "brotli"][number % 9],
            use_dictionary=not encoded, column_encoding={"b": encoding} if encoded else None, store_schema=False,
        )  # fmt: skip
        yield sink.getvalue().to_pybytes()


def sql_statements():
    """The random queries here read one small table."""
    yield from found(r'(?:example|never) +"(.*?)"$', "rules/*/*.rules")[::5]
    yield from found(r"^(?:query|statement) [^\n]*\n(.{1,400}?)\n(?:----|\n)", "tests/answers/*.slt")[::5]
    table = Table("t", [("a", "INT"), ("b", "STRING"), ("c", "MONEY")], [], is_indexed=False, is_partitioned=False)
    queries = Queries(Random(1), [table], is_large=False, is_for_spark=False)
    for number in range(600):
        if len(text := str(queries.statement())) < 600:
            yield ("EXPLAIN EXTENDED " * (number % 5 == 0) + text).encode()


SEEDS = {
    "sql": sql_statements(),
    "rules": found(r"^(?:required )?((?:rule|fn) .*?)\n\n", "rules/optimizer/*.rules", "tests/rules/*.rules"),
    "csv": csv_files(),
    "parquet": parquet_files(),
}
for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for position, seed in enumerate(seeds):
        (folder / f"seed-{position}").write_bytes(seed)
