"""Loads, records and judges the Compute Engine scenarios. Run it through ./lab."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from judging import Lab, report, write_json

HERE = Path(__file__).resolve().parent
RUN = Path(os.environ["LAB_RUN"])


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


if __name__ == "__main__":
    sys.exit(Lab(HERE, load, record).main())
