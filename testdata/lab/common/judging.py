"""The judge and the command line of the AWS, Compute Engine and Kubernetes labs."""

import argparse
import json
import os
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXIT_CODES = {"pass": 0, "risk": 3, "fail": 3, "incomplete": 4}


@dataclass(frozen=True)
class Lab:
    folder: Path
    load: Callable[[Path], object]
    record: Callable[[Path], bool]
    # The files of a scenario that the checker is given, each by itself.
    inputs: tuple[str, ...] = ("plan.json",)
    # The checker's environment, if not the lab's own.
    environment: Mapping[str, str] | None = None

    def main(self) -> int:
        scenarios = Path(os.environ.get("LAB_SCENARIOS", self.folder / "scenarios"))
        parser = argparse.ArgumentParser(prog="lab")
        parser.add_argument("command", choices=["load", "record", "judge"])
        parser.add_argument("names", nargs="*", metavar="NAME")
        parser.add_argument("--checker", metavar="BIN")
        parser.add_argument("--capture", action="store_true", help="judge also rewrites snapshot.json")
        args = parser.parse_intermixed_args()
        known = sorted(p.name for p in scenarios.iterdir())
        if unknown := set(args.names) - set(known):
            parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
        chosen = [scenarios / name for name in args.names or known]
        if args.command == "load":
            if len(args.names) != 1:
                parser.error("load takes one scenario")
            self.load(chosen[0])
            return 0
        if args.command == "record":
            results = [self.record(scenario) for scenario in chosen]
        elif args.checker:
            results = [ok for scenario in chosen for ok in self._judge(scenario, args.checker, args.capture)]
        else:
            parser.error("judge needs --checker")
        print(f"{results.count(True)} passed, {results.count(False)} failed")
        return 0 if all(results) else 1

    def _judge(self, scenario: Path, checker: str, capture: bool) -> list[bool]:
        truth = json.loads((scenario / "truth.json").read_text())
        self.load(scenario)
        inputs = [scenario / name for name in self.inputs if (scenario / name).exists()]
        if not inputs:
            return [report(scenario.name, "nothing to check; record it")]
        if capture:
            command: list[str | Path] = [checker, "snapshot", *inputs, "-o", scenario / "snapshot.json"]
            subprocess.run(command, env=self.environment, check=True, timeout=60)
        return [report(f"{scenario.name}/{p.name}", self._disagreement(checker, p, truth)) for p in inputs]

    def _disagreement(self, checker: str, path: Path, truth: dict[str, Any]) -> str | None:
        try:
            done = subprocess.run([checker, "check", path, "--format", "json"], env=self.environment,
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
