"""The Python package, beyond what tour.py shares with Spark."""

import contextlib
import importlib.util
import io
import json
import os
import pickle
import runpy
import signal
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import reduce
from pathlib import Path

from planlab.errors import AnalysisException, ArithmeticException, ParseException, PySparkException
from planlab.sql import Row, SparkSession
from planlab.sql.functions import col, lit

ENDLESS = "SELECT max(a.id ^ b.id) FROM range(100000000) a, range(100000) b"


def printed(action):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        action()
    return text.getvalue()


def needs(module):
    return unittest.skipUnless(importlib.util.find_spec(module), f"{module} is not installed")


class Package(unittest.TestCase):
    def setUp(self):
        self.spark = SparkSession.builder.getOrCreate()
        self.addCleanup(self.spark.stop)

    def test_the_tour_prints_what_it_does_on_spark(self):
        self.maxDiff = None
        text = printed(lambda: runpy.run_path("tests/python/tour.py"))
        self.assertEqual(text, Path("tests/python/tour.txt").read_text(encoding="utf-8"))

    def test_a_self_join_is_clear_or_refused(self):
        all_ = self.spark.range(3)
        high, low = all_.filter("id > 0"), all_.filter("id < 2")
        self.assertEqual(sorted(all_.join(high, all_.id > high.id).collect()), [(2, 1)])
        self.assertEqual(sorted(high.join(low, high.id == low.id + 1).select(low.id).collect()), [(0,), (1,)])
        kept = all_.join(high, "id", "left").select(high.id, all_.id).orderBy(all_.id)
        self.assertEqual(kept.collect(), [(None, 0), (1, 1), (2, 2)])
        for unclear in (
            lambda: all_.join(all_, all_["id"] < all_["id"]),
            lambda: all_.join(high, all_["id"] == all_["id"]),
            lambda: high.join(low, high.id == all_.id),
            lambda: high.join(all_, "id", "left").select(all_.id),
        ):
            with self.assertRaisesRegex(AnalysisException, "AMBIGUOUS_COLUMN_REFERENCE"):
                unclear()

    def test_the_key_of_a_join_by_name_is_a_column_of_the_result(self):
        joined = self.spark.table("users").join(self.spark.table("orders"), "user_id")
        self.assertEqual(joined.filter(joined.user_id == joined["orders.user_id"]).count(), joined.count())

    def test_a_column_is_of_its_own_frame_only(self):
        one, other = self.spark.range(3), self.spark.range(3)
        self.assertRaises(AnalysisException, one.filter, other.id > 0)
        self.assertRaises(AnalysisException, one.selectExpr("1 AS x").distinct().filter, one.id > 0)
        self.assertRaises(AnalysisException, one.union, self.spark.newSession().range(1))
        self.assertRaises(AttributeError, getattr, one, "nope")
        self.assertRaises(AnalysisException, one.__getitem__, "nope")

    def test_names_and_values_stay_text(self):
        for text in ("it's", 'a"b', "back\\slash\\", "`", "a.b", "*", "-- /*", "%_\\%", "é\n😀", "${x}", ":p"):
            frame = self.spark.createDataFrame([(text + "\0",)], [text]).filter(lit(text) != "")
            frame = frame.withColumn(text + "2", lit(text))
            self.assertEqual(frame.first().asDict(), {text: text + "\0", text + "2": text})
            self.assertEqual(frame.drop(text).columns, [text + "2"])

    def test_many_rows_go_in_and_come_out(self):
        rows = [(i, None if i > 5000 and i % 7 else "x" * (i % 30), i % 3 == 0, [i] * (i % 3)) for i in range(9000)]
        self.assertEqual(self.spark.createDataFrame(rows).collect(), rows)
        extremes = [(-(2**63), Decimal("-" + "9" * 38)), (2**63 - 1, Decimal(2**63))]
        self.assertEqual(self.spark.createDataFrame(extremes).collect(), extremes)
        self.assertEqual(self.spark.createDataFrame([1, None], "int").collect(), [(1,), (None,)])
        self.assertEqual(self.spark.createDataFrame([(1, "x")], "a: int, b: string").columns, ["a", "b"])
        row = Row(a=1, b="x")
        self.assertEqual(pickle.loads(pickle.dumps(row)).b, "x")

    def test_many_rows_have_the_types_of_a_few(self):
        paris = timezone(timedelta(hours=1))
        last = datetime.max.replace(tzinfo=timezone.utc)
        few = [
            (True, -(2**63), -0.0, "é\0", b"", date(1, 1, 1), datetime(1969, 1, 1, tzinfo=paris), Decimal("-.05"), None),
            (None,) * 9,
            (False, 7, float("inf"), "x" * 20, b"\xff", date.max, last, Decimal("1E+3"), None),
        ]
        mixed = [(1, 2, timedelta(-1, 5)), (2.5, Decimal(1), None)]
        cases = [(few, None), (few, list("abc")), (mixed, None), ([row[2:] for row in mixed], None)]
        cases += [([(1, "2", 1.5)], "a STRING, b INT, c DECIMAL(3, 0)"), ([Decimal("1.25")], "decimal(9, 1)")]
        for rows, schema in cases:
            small, large = (self.spark.createDataFrame(rows * times, schema) for times in (1, 1001))
            self.assertEqual(large.dtypes, small.dtypes)
            self.assertEqual(large.collect(), small.collect() * 1001)
        for rows, schema in [([(None,)], "a INT NOT NULL"), ([("x",)], "a INT"), ([(1,), (1, 2)], None)]:
            self.assertRaises(PySparkException, self.spark.createDataFrame, rows * 1001, schema)

    def test_a_frame_that_doubles_in_a_loop_is_shared(self):
        joined = viewed = self.spark.range(3)
        for _ in range(30):
            joined = joined.join(joined, "id")
            viewed.createOrReplaceTempView("v")
            viewed = self.spark.sql("SELECT a.id FROM v a JOIN v b ON a.id = b.id")
        for frame in (joined, viewed):
            self.assertEqual(frame.filter(frame.id > 0).count(), 2)
            self.assertLess(len(printed(lambda frame=frame: frame.explain(True))), 100000)

    def test_long_chains_and_wide_frames(self):
        one = self.spark.range(1)
        union = reduce(lambda a, b: a.union(b), (one.select(col("id") + i) for i in range(2000)))
        self.assertEqual(union.distinct().count(), 2000)
        self.assertRaises(AnalysisException, union.select("nope").count)
        wide = one.select([(col("id") + i).alias(f"c{i}") for i in range(1000)])
        self.assertEqual(wide.fillna(0).dropna().first()[-1], 999)

    def test_a_view_may_take_the_name_of_what_it_reads(self):
        self.spark.sql("CREATE TABLE t AS SELECT int(id) AS age FROM range(70)")
        self.spark.sql("CREATE TEMPORARY VIEW v (age) AS SELECT id FROM range(70)")
        for name in ("t", "v", "users"):
            whole = self.spark.table(name)
            counts = [whole.count(), whole.filter("age > 30").count(), whole.filter("age > 60").count()]
            frames = [whole]
            for age in (30, 60):
                frames[-1].filter(f"{name}.age > {age}").createOrReplaceTempView(name)
                frames.append(self.spark.table(name))
            self.assertEqual([frame.count() for frame in frames], counts)
            self.assertEqual(len(whole.collect()), counts[0])

    def test_a_picture_is_saved_whole(self):
        page = self.spark.range(1).trace()
        with tempfile.TemporaryDirectory() as folder:
            page.save(Path(folder, "page.html"))
            self.assertEqual(Path(folder, "page.html").read_text(encoding="utf-8"), page.html)
        self.assertRaisesRegex(PySparkException, "No space left", page.save, "/dev/full")

    def test_a_statement_runs_once_and_outdates_caches(self):
        self.spark.sql("CREATE TABLE t (a INT)")
        cached = self.spark.table("t").cache()
        insert = self.spark.sql("INSERT INTO t VALUES (1)")
        self.assertEqual(insert.collect() + insert.collect(), [])
        self.assertEqual(printed(insert.show), "++\n||\n++\n++\n\n")
        self.assertEqual(cached.count(), 1)
        self.assertEqual(self.spark.sql("SHOW TABLES").filter(col("tableName") == "t").count(), 1)
        random = self.spark.range(5).selectExpr("rand()").cache()
        self.assertEqual(random.collect(), random.collect())
        self.assertNotEqual(random.collect(), random.unpersist().collect())

    def test_errors(self):
        self.assertRaisesRegex(ParseException, r"SELEC 1\n.*\^", self.spark.sql, "SELEC 1")
        self.assertRaises(AnalysisException, self.spark.read.csv, "no/such.csv")
        self.assertRaises(ArithmeticException, self.spark.range(10**5).selectExpr("1 / (id - 90000)").collect)
        self.assertRaisesRegex(PySparkException, "INVALID_RULE_FILE", self.spark.defineRules, "rule X { Nope => 1 }")
        self.assertRaisesRegex(PySparkException, "no name in SQL", self.spark.range(1).cache().toSql)
        self.spark.conf.set("spark.sql.adaptive.enabled", False)
        self.assertEqual(self.spark.conf.get("spark.sql.adaptive.enabled"), "false")
        frame = self.spark.range(1)
        self.spark.stop()
        self.assertRaisesRegex(PySparkException, "stopped", frame.collect)

    def test_a_wrong_type_is_a_type_error(self):
        frame = self.spark.range(1)
        for call in (self.spark.sql, self.spark.loadRules, frame.why, frame.alias, frame.filter, frame.limit, frame.join):
            self.assertRaises(TypeError, call, None)
        self.assertRaises(TypeError, frame.plan, detail=3)
        self.assertRaisesRegex(TypeError, "must be a Column", frame.withColumn, "x", 3)

    def test_a_forked_child_gets_a_session_of_its_own(self):
        query = "SELECT sum(id % 2) FROM range(1000000)"
        expected = self.spark.sql(query).collect()
        child = os.fork()
        if not child:
            signal.alarm(60)
            with contextlib.suppress(BaseException):
                os._exit(SparkSession.builder.getOrCreate().sql(query).collect() != expected)
            os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_rows_stream(self):
        self.assertEqual(next(self.spark.range(10**15).toLocalIterator()).id, 0)
        rows = self.spark.range(300000).toLocalIterator()
        next(rows)
        self.assertEqual(self.spark.range(5).count(), 5)
        self.assertEqual(sum(1 for _ in rows), 299999)

    def test_rows_that_wait_for_their_reader_are_within_the_memory_limit(self):
        self.spark.conf.set("planlab.memoryLimit", "64m")
        rows = self.spark.range(10**15).selectExpr("repeat('x', 1000 + int(id % 2))").toLocalIterator()
        next(rows)
        self.assertEqual(self.spark.range(5).count(), 5)
        self.assertRaisesRegex(PySparkException, "OUT_OF_MEMORY", list, rows)

    def test_rows_may_be_read_after_the_session_has_stopped(self):
        rows = self.spark.range(10**15).toLocalIterator()
        next(rows)
        self.spark.stop()
        self.assertRaisesRegex(PySparkException, "CANCELLED", list, rows)

    def test_ctrl_c_cancels_the_query(self):
        endless = self.spark.sql(ENDLESS)
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        for action in (endless.collect, endless.show):
            with self.assertRaises(KeyboardInterrupt):
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
                action()
            self.assertEqual(self.spark.range(5).count(), 5)

    def test_threads_may_share_a_session(self):
        with ThreadPoolExecutor(4) as pool:
            counts = pool.map(lambda n: len(self.spark.range(n).filter("id >= 0").collect()), range(40))
            self.assertEqual(list(counts), list(range(40)))

    @needs("pyarrow")
    def test_arrow_has_the_rows_of_collect(self):
        frame = self.spark.range(70000).selectExpr(
            "if(id % 5 = 0, NULL, id) a", "string(id) b", "id % 2 = 0 c", "cast(id AS decimal(9, 2)) d", "NULL e",
            "array(array(id), NULL) f", "date_from_unix_date(int(id)) g", "smallint(id % 9) h", "unhex('00') i",
        )  # fmt: skip
        table = frame.toArrow()
        table.validate(full=True)
        self.assertEqual([tuple(row.values()) for row in table.to_pylist()], frame.collect())
        self.assertRaises(ArithmeticException, self.spark.range(9).selectExpr("1 / id").toArrow)

    @needs("pyarrow")
    def test_a_table_of_pyarrow_keeps_its_types(self):
        import pyarrow as pa

        columns = {
            "a": pa.array([1, None, 3], pa.int32()),
            "b": pa.array(["x", "y", None]).dictionary_encode(),
            "c": pa.array([[], None, [2**64 - 1, None]], pa.large_list(pa.uint64())),
            "d": pa.array([0, 1999, None], pa.timestamp("ns")),
        }
        frame = self.spark.createDataFrame(pa.table(columns).slice(1))
        self.assertEqual([kind for _, kind in frame.dtypes], ["int", "string", "array<decimal(20,0)>", "timestamp"])
        expected = [(None, "y", None, datetime.fromisoformat("1970-01-01 00:00:00.000001")), (3, None, [2**64 - 1, None], None)]
        self.assertEqual(frame.collect(), expected)
        self.assertEqual(self.spark.createDataFrame(frame.limit(0).toArrow()).dtypes, frame.dtypes)
        self.assertRaisesRegex(PySparkException, "`s`", self.spark.createDataFrame, pa.table({"s": [{"x": 1}]}))

    @needs("pyarrow")
    @needs("pandas")
    def test_pandas_both_ways(self):
        frame = self.spark.sql("VALUES (1L, 'a', TIMESTAMP '2020-01-02 03:04:05'), (2L, NULL, NULL)")
        self.assertEqual(self.spark.createDataFrame(frame.toPandas()).collect(), frame.collect())

    @needs("IPython")
    def test_the_notebook_runs(self):
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        self.addCleanup(InteractiveShell.clear_instance)
        self.spark.stop()
        shown, text = [], ""
        for cell in json.loads(Path("tutorials/notebook.ipynb").read_text(encoding="utf-8"))["cells"]:
            if cell["cell_type"] == "code":
                with contextlib.redirect_stdout(io.StringIO()) as output:
                    result = shell.run_cell("".join(cell["source"]))
                result.raise_error()
                text += output.getvalue()
                shown.append(shell.display_formatter.format(result.result)[0])
        self.assertTrue(any("<svg" in formats.get("image/svg+xml", "") for formats in shown))
        self.assertTrue(any("DoubleInsteadOfAdd" in formats.get("text/html", "") for formats in shown))
        self.assertRegex(text, r"\(age#\d+ \* 2\)")
