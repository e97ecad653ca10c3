#!/usr/bin/env python3
"""Hunts wrong answers: each random query must give the same rows under every configuration.

A failure is shrunk, and printed as a case for tests/answers. With PyArrow at hand, Parquet files take part.
"""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

sys.dont_write_bytecode = True
from answers import Failure, Refusal, Rows, fault
from engines import configurations
from queries import Queries
from shrinking import Finding
from spark import Spark
from tables import random_tables

ROUND = 200  # queries on one set of tables


class Hunt:
    def __init__(self, args, folder):
        self.args, self.folder = args, folder
        schedule = map(json.loads, subprocess.check_output([args.planlab, "rules", "--format", "json"]).splitlines())
        self.rules = sorted({rule["name"] for rule in schedule if not rule["required"]})
        self.spark = Spark() if args.spark else None
        self.agreed = 0
        self.of_those, self.undecided, self.findings = Counter(), Counter(), Counter()

    def run_round(self, seed):
        random = Random(seed)
        is_large = random.random() < self.args.large
        tables = random_tables(random, is_large)
        generator = Queries(random, tables, is_large, self.args.spark)
        count = ROUND // 5 if is_large or self.spark else ROUND
        queries = [generator.partition_test() if i % 10 == 9 else generator.statement() for i in range(count)]
        texts = list(map(str, queries))
        base, *others = configurations(self.args, random, self.rules, tables, is_large)
        engines = [base, others[0], self.spark] if self.spark else [base, *others]
        columns = [engine.run(tables, texts[: round(count * engine.share)], self.folder) for engine in engines]
        for index, text in enumerate(texts):
            replies = [(engine, column[index]) for engine, column in zip(engines, columns) if index < len(column)]
            expected = replies[0][1]
            if faults := [(kind, engine) for engine, reply in replies[1:] if (kind := fault(text, expected, reply))]:
                kind, engine = faults[0]
                self.findings[kind] += 1
                if self.findings[kind] <= self.args.shown:
                    Finding(kind, (base, engine), tables, queries[index], self.folder).report(seed)
            elif odd := [reply for _, reply in replies if isinstance(reply, Failure | Refusal)]:
                self.undecided[("Spark's " if isinstance(odd[0], Refusal) else "") + odd[0].name] += 1
            else:
                assert isinstance(expected, Rows)
                self.agreed += 1
                is_compiled = any(engine.compiles for engine, _ in replies)
                self.of_those.update({"have rows": bool(expected.rows), "ran on large tables": is_large, "ran compiled": is_compiled})

    def summarize(self):
        for title, counts in (("undecided", self.undecided), ("findings", self.findings), ("of those that agree", +self.of_those)):
            if counts:
                print(f"{title}: " + ", ".join(f"{count} {name}" for name, count in counts.most_common()))
        print(f"hunt: {self}")

    def __str__(self):
        return f"{self.agreed} agree, {self.undecided.total()} undecided, {self.findings.total()} failed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds bin/planlab and tests/detours")
    parser.add_argument("--queries", type=int, default=1000, help="go on until this many agree")
    parser.add_argument("--seed", type=int, default=0, help="of the first round; each next one adds 1")
    parser.add_argument("--compiled", type=float, default=0.005, help="the share that also runs with --codegen on")
    parser.add_argument("--large", type=float, default=0, help="the share of rounds on tables of several morsels")
    parser.add_argument("--spark", action="store_true", help="compare with PySpark")
    parser.add_argument("--shown", type=int, default=2, help="failures of each kind to shrink and print")
    args = parser.parse_args()
    args.planlab, args.detours = str(args.build / "bin/planlab"), str(args.build / "tests/detours")
    args.parquet = importlib.util.find_spec("pyarrow") is not None
    with tempfile.TemporaryDirectory() as folder:
        hunt, seed = Hunt(args, Path(folder)), args.seed
        while hunt.agreed + hunt.findings.total() < args.queries:
            hunt.run_round(seed)
            seed += 1
            if (seed - args.seed) % 25 == 0:
                print(f"before seed {seed}: {hunt}", file=sys.stderr)
    hunt.summarize()
    return 1 if hunt.findings else 0


sys.exit(main())
