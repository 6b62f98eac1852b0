"""Loads, records and judges the AWS scenarios. Run it through ./lab."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import state
import yaml
from judging import Lab, report, write_json
from probe import probe

HERE = Path(__file__).resolve().parent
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


if __name__ == "__main__":
    if sys.argv[1:] == ["probe"]:
        state.reset()
        print(json.dumps(probe(), indent=2))
    else:
        sys.exit(Lab(HERE, load, record).main())
