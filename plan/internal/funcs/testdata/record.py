#!/usr/bin/env python3
"""Records what the tofu on PATH makes of each line of expressions.txt, and which functions it has."""

import base64
import json
import subprocess
from pathlib import Path

HERE = Path(__file__).parent


def tofu(*arguments: str, typed: str = "") -> str:
    return subprocess.run(["tofu", *arguments], input=typed, cwd=HERE, stdout=subprocess.PIPE, text=True, check=True).stdout


def main() -> None:
    signatures = json.loads(tofu("metadata", "functions", "-json"))["function_signatures"]
    (HERE / "names.txt").write_text("".join(f"{name}\n" for name in sorted(signatures) if "::" not in name))

    expressions = (HERE / "expressions.txt").read_text().splitlines()
    # A piped console prints only its last result, and stops at an error. So one list holds them all.
    attempts = ", ".join(f'try(jsonencode({expression}), "error")' for expression in expressions)
    printed = tofu("console", typed=f"base64encode(nonsensitive(sensitive(jsonencode([{attempts}]))))\n")
    results = json.loads(base64.b64decode(json.loads(printed)))
    rows = zip(expressions, results, strict=True)
    (HERE / "console.tsv").write_text("".join(f"{expression}\t{result}\n" for expression, result in rows))


if __name__ == "__main__":
    main()
