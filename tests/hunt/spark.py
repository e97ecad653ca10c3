"""Spark as one more engine, through PySpark."""

import logging
import os
import threading

from answers import Refusal, rows_of
from tables import MEDIUM
from values import TYPES

MOST_SECONDS = 10  # for a query
SETTINGS = {
    "spark.master": "local[1]", "spark.driver.host": "127.0.0.1", "spark.driver.memory": "4g", "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF", "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": "1", "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN", "spark.sql.adaptive.enabled": "false",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    # Or the parser's cache fills the heap after about 2,000 queries.
    "spark.sql.parser.manageParserCaches": "true", "spark.sql.parser.parserDfaCacheFlushRatio": "25",
}  # fmt: skip


def as_in_json(name, type_name):
    """SQL for a column that gives its values as planlab's JSON spells them."""
    if type_name == "binary":
        return f"hex({name})"
    return f"CAST({name} AS STRING)" if type_name.startswith(("date", "timestamp", "interval")) else name


class Spark:
    share = 1
    batch = 6
    compiles = False

    def __init__(self):
        from pyspark.sql import SparkSession

        os.environ.update(TZ="UTC", SPARK_LOCAL_IP="127.0.0.1")
        logging.disable()  # PySpark logs each error that it raises
        self.spark = SparkSession.builder.config(map=SETTINGS).getOrCreate()

    def __str__(self):
        return "Spark"

    def define(self, table, folder):
        if len(table.rows) >= MEDIUM:
            statements = table.in_parquet(folder)
        else:
            rows = table.values(table.rows or [[None] * len(table.columns)])
            items = ", ".join(f"CAST(col{i + 1} AS {TYPES[t].sql}) AS {name}" for i, (name, t) in enumerate(table.columns))
            statements = [f"CREATE OR REPLACE TEMP VIEW {table.name} AS SELECT {items} FROM {rows}{' LIMIT 0' * (not table.rows)}"]
        for statement in statements:
            self.spark.sql(statement)

    def run(self, tables, queries, folder):
        for table in tables:
            self.define(table, folder)
        return [self.ask(query) for query in queries]

    def ask(self, query):
        alarm = threading.Timer(MOST_SECONDS, self.spark.sparkContext.cancelAllJobs)
        alarm.start()
        try:
            frame = self.spark.sql(query)
            types = [column.dataType.simpleString() for column in frame.schema]
            names = [f"c{position}" for position in range(len(types))]
            return rows_of(query, types, frame.toDF(*names).selectExpr(*map(as_in_json, names, types)).collect())
        except Exception as error:  # noqa: BLE001 - whatever Spark refuses or fails on
            condition = getattr(error, "getCondition", lambda: None)()
            return Refusal((condition or type(error).__name__).split(".")[0])
        finally:
            alarm.cancel()
