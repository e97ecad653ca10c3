"""Makes a failure small: first its query, and then its tables."""

import dataclasses
import json
import re
from pathlib import Path

from answers import fault
from fragments import Sql


@dataclasses.dataclass
class Finding:
    kind: str
    engines: tuple  # the two that disagree
    tables: list
    query: Sql
    folder: Path

    def replies(self, tables, texts):
        return list(zip(*(engine.run(tables, texts, self.folder) for engine in self.engines)))

    def still_fails(self, tables, texts):
        return [fault(text, *pair) == self.kind for text, pair in zip(texts, self.replies(tables, texts))]

    def simpler_queries(self, tried):
        """Each as its text, the part to replace, and what with. The shortest come first."""
        trials = []
        for node in {id(node): node for node in self.query.walk()}.values():
            parts, length = node.parts, len(str(node))
            for simpler in node.simpler:
                node.parts = [simpler]
                if len(str(simpler)) < length and (id(node), id(simpler)) not in tried:
                    trials.append((str(self.query), node, simpler))
            node.parts = parts
        return sorted(trials, key=lambda trial: len(trial[0]))

    def shrink_query(self):
        if self.kind.startswith(("UNRESOLVED", "MISSING")):  # dropping a table causes those too
            return
        tried = set()
        while trials := self.simpler_queries(tried)[: self.engines[1].batch]:
            verdicts = self.still_fails(self.tables, [text for text, _, _ in trials])
            tried |= {(id(node), id(simpler)) for (_, node, simpler), fails in zip(trials, verdicts) if not fails}
            if True in verdicts:
                _, node, simpler = trials[verdicts.index(True)]
                node.parts = [simpler]

    def shrink_tables(self):
        text = str(self.query)
        self.tables = [table for table in self.tables if re.search(rf"\b{table.name} t\d", text)]
        for position, table in enumerate(self.tables):
            rows, step = table.rows, max(len(table.rows) // 2, 1)
            while step and (step > len(rows) // 4 or len(rows) < 20):
                for start in reversed(range(0, len(rows), step)):
                    fewer = list(self.tables)
                    fewer[position] = dataclasses.replace(table, rows=rows[:start] + rows[start + step :])
                    if self.still_fails(fewer, [text])[0]:
                        self.tables, rows = fewer, fewer[position].rows
                step //= 2

    def report(self, seed):
        """Prints it as a case for tests/answers."""
        print(f"# Seed {seed}: {self.kind} with {str(self.engines[1])[:300]}", flush=True)
        self.shrink_query()
        self.shrink_tables()
        for side, reply in zip(("expected", "found"), self.replies(self.tables, [str(self.query)])[0]):
            print(f"# {side}: {json.dumps(reply, ensure_ascii=False)[:600]}")
        for statement in self.engines[0].definitions(self.tables, self.folder):
            print(f"statement ok\n{statement[:1500]}\n")
        print(f"query rowsort\n{self.query}\n", flush=True)
