"""Loads, records and judges the AWS scenarios. Run it through ./lab."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import state
import yaml
from probe import probe

HERE = Path(__file__).resolve().parent
SCENARIOS = Path(os.environ.get("LAB_SCENARIOS", HERE / "scenarios"))
EXIT_CODES = {"pass": 0, "risk": 3, "fail": 3, "incomplete": 4}
# Roomy enough that only a scenario which lowers a quota can exceed it.
DEFAULT_QUOTAS = {
    "ec2": {"L-1216C47A": 256},
    "ebs": {"L-7A658B76": 50, "L-D18FCD1D": 50, "L-FD252861": 50, "L-09BD8365": 20,
            "L-82ACEF56": 50, "L-17AF77E8": 50, "L-9CF3C2EB": 50,
            "L-B3A130E6": 300_000, "L-8D977E7E": 100_000},
}


def build(scenario: Path) -> dict[str, str]:
    existing = yaml.safe_load((scenario / "state.yaml").read_text())
    lowered = existing.get("quotas", {})
    quotas = {name: codes | lowered.get(name, {}) for name, codes in DEFAULT_QUOTAS.items()}
    return state.build(existing | {"quotas": quotas})


def load(scenario: Path) -> None:
    plan = json.loads((scenario / "plan.json").read_text())
    if build(scenario) != plan["variables"]["ids"]["value"]:
        sys.exit(f"{scenario.name}: the ids in plan.json are stale; record it again")


def record(scenario: Path) -> bool:
    intent = yaml.safe_load((scenario / "scenario.yaml").read_text())
    ids = build(scenario)
    with tempfile.TemporaryDirectory(dir=state.RUN) as folder:
        work = Path(folder)

        def tofu(*args: str) -> str:
            return subprocess.check_output(["tofu", *args], cwd=work, text=True)

        for source in (HERE / "provider.tf", scenario / "main.tf"):
            shutil.copy(source, work)
        write_json(work / "terraform.tfvars.json", {"ids": ids})
        tofu("init")
        for address, identifier in intent.pop("imports", {}).items():
            tofu("import", address, identifier.format(**ids))
        tofu("plan", "-out=plan")
        write_json(scenario / "plan.json", json.loads(tofu("show", "-json", "plan")))
        applied = subprocess.run(["tofu", "apply", "-no-color", "plan"], cwd=work,
                                 capture_output=True, text=True)
    errors = [re.sub(r"RequestID: \S+ ", "", error)
              for error in re.findall(r"^Error: (.*)", applied.stderr, re.MULTILINE)]
    # moto accepts nearly everything, so only a refusal with the expected code is evidence.
    code = intent.get("aws_error")
    refused = code is not None and any(code in error for error in errors)
    write_json(scenario / "truth.json", {
        **intent,
        "rule": intent.get("rule"),
        "also_accept": intent.get("also_accept", []),
        "basis": "observed" if refused else "documented",
        "moto_apply": {"exit_code": applied.returncode, "errors": errors},
    })
    return report(scenario.name, None)


def judge(scenario: Path, checker: str, capture: bool) -> bool:
    truth = json.loads((scenario / "truth.json").read_text())
    load(scenario)
    if capture:
        subprocess.run([checker, "snapshot", scenario / "plan.json", "-o", scenario / "snapshot.json"], check=True)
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
    parser.add_argument("command", choices=["load", "probe", "record", "judge"])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--checker", metavar="BIN")
    parser.add_argument("--capture", action="store_true", help="also save what the checker reads, for make test")
    args = parser.parse_intermixed_args()
    known = sorted(p.name for p in SCENARIOS.iterdir())
    if unknown := set(args.names) - set(known):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    chosen = [SCENARIOS / name for name in args.names or known]
    if args.command == "probe":
        state.reset()
        print(json.dumps(probe(), indent=2))
        return 0
    if args.command == "load":
        if len(args.names) != 1:
            parser.error("load takes one scenario")
        load(chosen[0])
        return 0
    if args.command == "record":
        results = [record(scenario) for scenario in chosen]
    elif args.checker:
        results = [judge(scenario, args.checker, args.capture) for scenario in chosen]
    else:
        parser.error("judge needs --checker")
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
