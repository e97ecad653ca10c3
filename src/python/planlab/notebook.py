"""What Jupyter shows for a plan and a trace, and the %%rules cell."""

from __future__ import annotations

import html
import os
import re
from dataclasses import dataclass, field
from typing import Any

from planlab._library import save


@dataclass(frozen=True)
class Picture:
    """One phase of a plan, drawn."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | os.PathLike[str]) -> None:
        save(path, self.svg)


@dataclass(frozen=True)
class Trace:
    """The page that steps through a query."""

    html: str = field(repr=False)
    height: int = 700

    def _repr_html_(self) -> str:
        return (
            f'<iframe sandbox="allow-scripts" style="width:100%;height:{self.height}px;border:0"'
            f' srcdoc="{html.escape(self.html)}"></iframe>'
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        save(path, self.html)


def _define_rules(line: str, cell: str) -> None:
    """Defines the cell's rules in the active session. Running the cell again replaces them."""
    from planlab.sql import SparkSession

    first = re.search(r"^\s*(?:rule|strategy)\s+(\w+)", cell, re.MULTILINE)
    SparkSession.builder.getOrCreate().defineRules(cell, line.strip() or (first[1] if first else "cell"))


def load_ipython_extension(shell: Any) -> None:
    shell.register_magic_function(_define_rules, "cell", "rules")
