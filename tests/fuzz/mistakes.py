#!/usr/bin/env python3
"""Makes a student's mistakes in the built-in rules, and tries each such rule on its own example.

Any answer will do, and any error that blames the rule. A crash, a hang or an INTERNAL_ERROR is a finding.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

RULE = re.compile(r'^(?:required )?((?:rule|strategy) (\w+)[^\n{]*\{\n)((?: .*\n)+)\n +example +"(.*)"$', re.MULTILINE)
KEYWORDS = {"and", "else", "for", "if", "in", "is", "let", "not", "or", "then", "when"}
LOOKALIKES = [
    ["Inner", "LeftOuter", "RightOuter", "FullOuter", "LeftSemi", "LeftAnti", "LeftSingle"],
    ["And", "Or", "EqualTo", "EqualNullSafe", "LessThan", "Add", "Multiply", "Divide"],
    ["Not", "IsNull", "IsNotNull", "UnaryMinus"],
    ["true", "false", "null", "0", "1", "-1"],
    ["Limit", "Offset"],
    ["Partial", "Final", "Complete"],
    ["BuildLeft", "BuildRight"],
    ["Join", "DependentJoin"],
    ["output", "free_columns"],
    ["+", "-"],
]
VIEWS = ["step", "explain --mode cost", "sql", "trace --run -o -", "draw --image none --steps", "run --codegen on"]


def with_mistake(random, body):
    """It drops a guard, or changes one word, mostly in the result."""
    guards = re.findall(r"^ +when .*\n", body, re.MULTILINE)
    if guards and random.random() < 0.2:
        return body.replace(random.choice(guards), "")
    names = sorted(set(re.findall(r"\b[a-z_]+\b(?!\()", body)) - KEYWORDS)
    changes = []
    for word in re.compile(r"\w+|\[\]|(?<= )[+-](?= )").finditer(body, body.find("=>") if random.random() < 0.8 else 0):
        others = next((group for group in LOOKALIKES if word[0] in group), None)
        if others or word[0] in [*names, "[]"]:
            changes.append((word, others or [*names, "[]", f"({word[0]} + {word[0]})", f"copy({word[0]})"]))
    if not changes:
        return body
    word, others = random.choice(changes)
    return body[: word.start()] + random.choice(others) + body[word.end() :]


def try_rule(planlab, commands, folder):
    """Whether it compiles, and what is found."""
    for command in commands:
        try:
            result = subprocess.run(
                [planlab, *command], cwd=folder, env={**os.environ, "XDG_CACHE_HOME": folder}, stdin=subprocess.DEVNULL,
                capture_output=True, text=True, errors="replace", timeout=60, check=False,
            )  # fmt: skip
        except subprocess.TimeoutExpired:
            return True, f"{command} hangs"
        if re.search(r"^wrong.rules:\d+:\d+: error", result.stderr, re.MULTILINE):
            return False, None
        if result.returncode not in (0, 1) or re.search("INTERNAL_ERROR|COMPILATION_FAILED|Sanitizer|runtime error", result.stderr):
            return True, f"{command} ends with {result.returncode}\n{result.stderr[:1500]}"
    return True, None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("planlab", type=os.path.abspath)
    parser.add_argument("--rules", type=int, default=200, help="go on until this many have compiled")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    random, compiled, findings = Random(args.seed), 0, 0
    rules = [rule for path in sorted(Path("rules").glob("*/*.rules")) for rule in RULE.findall(path.read_text())]
    with tempfile.TemporaryDirectory() as folder:
        while compiled < args.rules:
            head, name, body, example = random.choice(rules)
            for _ in range(random.choice([1, 1, 2])):
                body = with_mistake(random, body)
            Path(folder, "wrong.rules").write_text(f"{head}{body}}}\n")
            query = ["--rules", "wrong.rules", "--memory-limit", "1g", re.sub(r"\\(.)", r"\1", example)]
            commands = [["run", *query], ["why", name, *query], [*random.choice(VIEWS).split(), *query]]
            compiles, finding = try_rule(args.planlab, [*commands, ["check", "--trials", "20", "wrong.rules"]], folder)
            compiled += compiles
            if finding:
                findings += 1
                print(f"{head}{body}}}\n{finding}\n", flush=True)
    print(f"mistakes: {compiled} wrong rules ran, {findings} findings")
    return 1 if findings else 0


sys.exit(main())
