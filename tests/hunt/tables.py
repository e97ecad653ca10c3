"""Random tables, and the statements that define them in memory or on files."""

import ast
import shutil
from dataclasses import dataclass

from values import COLUMN_TYPES, TYPES, Type

MEDIUM = 5000  # several batches
LARGE = 150_000  # several morsels
NOT_IN_PARQUET = {"MONTHS", "SECONDS"}
NOT_IN_CSV = NOT_IN_PARQUET | {"BINARY", "INTS", "WORDS"}


def arrow_column(texts, type_name):
    import pyarrow as pa

    if type_name in ("INTS", "WORDS"):
        item = pa.int32() if type_name == "INTS" else pa.string()
        return pa.array([text and ast.literal_eval(text) for text in texts], pa.list_(item))
    types = {
        "BYTE": pa.int8(), "SHORT": pa.int16(), "INT": pa.int32(), "LONG": pa.int64(), "FLOAT": pa.float32(),
        "DOUBLE": pa.float64(), "MONEY": pa.decimal128(7, 2), "WIDE": pa.decimal128(25, 3), "BINARY": pa.binary(),
        "BOOL": pa.bool_(), "DATE": pa.date32(), "TIME": pa.timestamp("us"), "LOCAL": pa.timestamp("us"),
    }  # fmt: skip
    column = pa.array(texts, pa.string()).cast(types.get(type_name, pa.string()))
    return column.cast(pa.timestamp("us", "UTC")) if type_name == "TIME" else column


@dataclass
class Table:
    """Each `in_` method gives the statements that define it."""

    name: str
    columns: list  # of (name, type)
    rows: list  # of texts and None
    is_indexed: bool
    is_partitioned: bool  # in Parquet, by its first column

    def values(self, rows):
        types = [TYPES[type_name] for _, type_name in self.columns]
        return "VALUES " + ", ".join(f"({', '.join(map(Type.literal, types, row))})" for row in rows)

    def in_memory(self, folder):
        if len(self.rows) >= MEDIUM:
            *file, view = self.in_csv(folder, f"{self.name}_loaded")
            statements = [*file, view, f"CREATE TABLE {self.name} AS TABLE {self.name}_loaded"]
        else:
            # A column with no NULL and an even number of values is declared so.
            filled = [all(row[i] is not None for row in self.rows) and len({row[i] for row in self.rows}) % 2 == 0 for i in range(len(self.columns))]
            schema = ", ".join(f"{name} {TYPES[t].sql}{' NOT NULL' * is_filled}" for (name, t), is_filled in zip(self.columns, filled))
            inserts = [f"INSERT INTO {self.name} {self.values(rows)}" for rows in (self.rows[:5], self.rows[5:]) if rows]
            statements = [f"CREATE TABLE {self.name} ({schema})", *inserts]
        if self.is_indexed:
            statements += [f"CREATE INDEX by_{self.name} ON {self.name} ({self.columns[0][0]})"]
            statements += [f"ANALYZE TABLE {self.name} COMPUTE STATISTICS FOR ALL COLUMNS"]
        return statements

    def over_file(self, name, source, lacking):
        items = ", ".join(f"{TYPES[t].from_text(column)} AS {column}" if t in lacking else column for column, t in self.columns)
        return [f"CREATE OR REPLACE TEMP VIEW {name}_file {source}", f"CREATE OR REPLACE TEMP VIEW {name} AS SELECT {items} FROM {name}_file"]

    def in_csv(self, folder, name=None):
        path = folder / f"{self.name}.csv"
        lines = (",".join("NULL" if text is None else f'"{text}"' for text in row) for row in [dict(self.columns), *self.rows])
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        schema = ", ".join(f"{column} {'STRING' if t in NOT_IN_CSV else TYPES[t].sql}" for column, t in self.columns)
        source = f"({schema}) USING csv OPTIONS (path '{path}', header true, nullValue 'NULL')"
        return self.over_file(name or self.name, source, NOT_IN_CSV)

    def in_parquet(self, folder):
        import pyarrow as pa
        from pyarrow import parquet

        path = folder / f"{self.name}.parquet"
        shutil.rmtree(path, ignore_errors=True)
        keys = {row[0] for row in self.rows}
        is_partitioned = self.is_partitioned and len(keys) < 20 and keys - {None}
        parts = {f"{self.columns[0][0]}={key or '__HIVE_DEFAULT_PARTITION__'}": [row for row in self.rows if row[0] == key] for key in keys} if is_partitioned else {".": self.rows}
        for part, rows in parts.items():
            data = {name: arrow_column([row[i] for row in rows], t) for i, (name, t) in enumerate(self.columns) if i or not is_partitioned}
            (path / part).mkdir(parents=True)
            parquet.write_table(
                pa.table(data), path / part / "part.parquet", row_group_size=len(rows) // 2 + 2,
                data_page_size=max(256, len(rows) // 8), write_batch_size=64, write_page_index=True,
            )  # fmt: skip
        return self.over_file(self.name, f"USING parquet OPTIONS (path '{path}')", NOT_IN_PARQUET)


def random_column(random, type_name, size):
    kind = TYPES[type_name]
    if size >= MEDIUM and kind.numbered and random.random() < 0.6:
        values = list(map(kind.numbered, range(random.choice([30, 3000, size]))))
    else:
        values = random.sample(kind.usual, random.randint(1, len(kind.usual))) + kind.extreme * (random.random() < 0.12)
    values += [None] * (random.choice([0, 0, 1, 2]) * (1 + len(values) // 10))
    return random.choices(values, k=size)


def random_table(random, name, size, needs_key):
    """Its first column is an INT that is often a key, or nearly one, which some rules look for."""
    types = ["INT"] + random.choices(COLUMN_TYPES, k=random.randint(1, 4))
    columns = [random_column(random, type_name, size) for type_name in types]
    if needs_key or random.random() < 0.6:
        repeats, step = random.choice([1, 1, 1, 2]), random.choice([1, 1, 1009]) if needs_key else 1
        columns[0] = [str(key // repeats * step) for key in random.sample(range(size + 2), size)]
    rows = list(zip(*columns))
    if random.random() < 0.3:
        rows.sort(key=lambda row: (row[0] is None, int(row[0] or 0)))
    named = [(f"{name}{position}", type_name) for position, type_name in enumerate(types)]
    return Table(name, named, rows, is_indexed=random.random() < 0.3, is_partitioned=random.random() < 0.3)


def random_tables(random, is_large):
    sizes = [LARGE, LARGE // 5, MEDIUM, 8] if is_large else random.choices([0, 1, 3, 5, 6, 8, 8, 10], k=4)
    if not is_large:
        sizes[0] = MEDIUM if random.random() < 0.1 else max(sizes[0], 4)
    return [random_table(random, name, size, is_large) for name, size in zip("pqrs", sizes)]
