"""The configurations that a query must agree with itself under, and running a batch of queries in one."""

import json
import subprocess
from dataclasses import dataclass
from decimal import Decimal

from answers import Failure, rows_of
from tables import MEDIUM, Table

# Each takes a path that small queries otherwise miss.
SWITCHES = [
    "planlab.optimizer.subqueryChain=1", "planlab.joinOrder.budget=1", "spark.sql.adaptive.enabled=false",
    "spark.sql.optimizer.inSetConversionThreshold=1", "spark.sql.adaptive.autoBroadcastJoinThreshold=1MB",
]  # fmt: skip


@dataclass
class Planlab:
    """`command` reads a statement a line, and writes a line of JSON for each."""

    command: list
    storage: object = Table.in_memory
    share: float = 1  # of the queries that it is asked
    batch = 200  # how many queries are worth one start

    @property
    def compiles(self):
        return "on" in self.command

    def __str__(self):
        return f"{self.storage.__name__}: {' '.join(self.command)}"

    def definitions(self, tables, folder):
        return [statement for table in tables for statement in self.storage(table, folder)]

    def replies(self, statements):
        script = "".join(f"{statement};\n" for statement in statements).encode()
        try:
            result = subprocess.run(self.command, input=script, capture_output=True, timeout=300, check=False)
        except subprocess.TimeoutExpired as expired:
            result = subprocess.CompletedProcess(self.command, -1, expired.stdout or b"", b"no reply in time")
        return [json.loads(line, parse_float=Decimal) for line in result.stdout.split(b"\n")[:-1]], result.stderr.decode()

    def run(self, tables, queries, folder):
        setup, answers = self.definitions(tables, folder), []
        while len(answers) < len(queries):
            replies, complaint = self.replies(setup + queries[len(answers) :])
            assert not any("error" in reply for reply in replies[: len(setup)]), (str(self), replies[: len(setup)], complaint)
            for query, reply in zip(queries[len(answers) :], replies[len(setup) :]):
                if error := reply.get("error"):
                    answers.append(Failure(error["class"].split(".")[0], error["message"]))
                else:
                    answers.append(rows_of(query, [column["type"] for column in reply["columns"]], reply["rows"]))
            if len(answers) < len(queries):
                answers.append(Failure("a crash", complaint[-2000:]))
            elif complaint and len(queries) == 1:
                return [Failure("a warning", complaint[:2000])]
            elif complaint:
                half = len(queries) // 2
                return self.run(tables, queries[:half], folder) + self.run(tables, queries[half:], folder)
        return answers


def configurations(args, random, rules, tables, is_large):
    """The first is the one that the others are compared with."""

    def program(*options, settings=(), codegen="off", **fields):
        settings = [word for setting in ("planlab.validate=true", *settings) for word in ("--set", setting)]
        common = [args.planlab, "run", "--format", "json", "--keep-going", "--codegen", codegen]
        return Planlab([*common, *options, *settings, "-"], **fields)

    order = random.choice(["dphyp", "left-deep", "greedy"])
    threshold = f"spark.sql.autoBroadcastJoinThreshold={random.choice([-1, 100])}"
    merges = f"spark.sql.join.preferSortMergeJoin={random.choice(['true', 'false'])}"
    switches = random.sample(SWITCHES, 2)
    disabled = ",".join(random.sample(rules, len(rules) // random.choice([2, 4, 10])))
    made = [
        program("--threads", "1", settings=["planlab.runtimeFilters=false"]) if is_large else program("--disable", "*", "--threads", "1"),
        program("--threads", "4"),
        program("--cost-model", "cout", "--estimator", "textbook", "--join-order", order, *["--disable", disabled] * (not is_large)),
        program("--cost-model", "spark", "--threads", "1", settings=switches, storage=Table.in_csv),
        program(
            "--cost-model", "spark", "--threads", "4", settings=[threshold, merges, "spark.sql.shuffle.partitions=3", *switches],
            storage=Table.in_parquet if args.parquet else Table.in_memory,
        ),
        program(codegen="on", share=args.compiled),
        Planlab([args.detours, "shown"], share=0.05),
    ]  # fmt: skip
    if not is_large:
        made.append(Planlab([args.detours, random.choice(["parsed", "analyzed", "optimized", "optimized"])]))
    if len(tables[0].rows) < MEDIUM:
        made.append(Planlab([args.detours, "reference"]))
    return made
