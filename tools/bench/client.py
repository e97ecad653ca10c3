"""A planlab process that answers one statement at a time."""

import json
import subprocess
from pathlib import Path
from typing import Any


class Client:
    def __init__(self, program: str, data: Path, options: list[str], cached: bool) -> None:
        command = [program, "run", "--format", "json", "--keep-going", "--data", str(data), *options, "-"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        for table in sorted(data.iterdir()) if cached else []:
            self.run(f"CACHE TABLE {table.stem}")

    def send(self, sql: str) -> bytes:
        """The reply, which is not parsed."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{sql}\n;\n".encode())
        self.process.stdin.flush()
        reply: bytes = self.process.stdout.readline()
        if not reply.endswith(b"]}\n"):
            raise RuntimeError(json.loads(reply)["error"]["message"] if reply else "planlab ended")
        return reply

    def run(self, sql: str) -> list[Any]:
        return list(json.loads(self.send(sql))["rows"])
