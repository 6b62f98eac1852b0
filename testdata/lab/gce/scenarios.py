"""Loads, records and judges the Compute Engine scenarios. Run it through ./lab."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SCENARIOS = Path(os.environ.get("LAB_SCENARIOS", HERE / "scenarios"))
RUN = Path(os.environ["LAB_RUN"])
EXIT_CODES = {"pass": 0, "risk": 3, "fail": 3, "incomplete": 4}


def load(scenario: Path) -> None:
    shutil.copyfile(scenario / "state.json", RUN / "state.json")


def record(scenario: Path) -> bool:
    """Write plan.json. Nothing here can be applied, so truth.json is model-labelled."""
    load(scenario)
    with tempfile.TemporaryDirectory(dir=RUN) as work:

        def tofu(*args: str) -> str:
            return subprocess.check_output(["tofu", *args], cwd=work, text=True)

        for source in (HERE / "provider.tf", scenario / "main.tf"):
            shutil.copy(source, work)
        tofu("init")
        tofu("plan", "-out=plan")
        write_json(scenario / "plan.json", json.loads(tofu("show", "-json", "plan")))
    return report(scenario.name, None)


def judge(scenario: Path, checker: str) -> bool:
    truth = json.loads((scenario / "truth.json").read_text())
    load(scenario)
    return report(scenario.name, disagreement(checker, scenario / "plan.json", truth))


def disagreement(checker: str, path: Path, truth: dict[str, Any]) -> str | None:
    try:
        done = subprocess.run([checker, "check", path, "--format", "json"],
                              stdout=subprocess.PIPE, timeout=60)
        answer = json.loads(done.stdout)
        verdict = answer["verdict"]
        rules = {f["rule"] for f in answer.get("findings") or [] if f["severity"] != "note"}
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError, TypeError) as error:
        return f"no usable answer: {error!r}"
    if verdict not in [truth["verdict"], *truth["also_accept"]]:
        return f"verdict {verdict}, expected {truth['verdict']}"
    if done.returncode != EXIT_CODES[verdict]:
        return f"exit code {done.returncode} with verdict {verdict}"
    if truth["rule"] and truth["rule"] not in rules:
        return f"rules {sorted(rules)}, expected {truth['rule']}"
    return None


def report(name: str, problem: str | None) -> bool:
    print(f"FAIL {name}: {problem}" if problem else f"ok   {name}", flush=True)
    return problem is None


def write_json(path: Path, value: dict[str, Any]) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="lab")
    parser.add_argument("command", choices=["load", "record", "judge"])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--checker", metavar="BIN")
    args = parser.parse_intermixed_args()
    known = sorted(p.name for p in SCENARIOS.iterdir())
    if unknown := set(args.names) - set(known):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    chosen = [SCENARIOS / name for name in args.names or known]
    if args.command == "load":
        if len(args.names) != 1:
            parser.error("load takes one scenario")
        load(chosen[0])
        return 0
    if args.command == "record":
        results = [record(scenario) for scenario in chosen]
    elif args.checker:
        results = [judge(scenario, args.checker) for scenario in chosen]
    else:
        parser.error("judge needs --checker")
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
