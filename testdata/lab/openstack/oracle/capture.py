"""Saves a plan with the state and snapshots of the same load, so that a scenario replays without the lab."""

import json
import shutil
from pathlib import Path

from oslab import layout
from oslab.api import Json

from .checker import WAYS, Checker, NoAnswer
from .workspace import Workspace


def capture(folder: Path, checker: Checker, live: Json | None) -> str | None:
    """Returns what went wrong, or None. `live` is the administrator's check of the plan, if there is one yet."""
    replay = folder.resolve() / "replay"
    try:
        texts = {name: _portable(text, checker.workspace) for name, text in _gather(checker).items()}
        for name, text in texts.items():
            if path := _local_path(text, folder, checker):
                return f"{name} would name {path}"
        # Ids differ at every load, so files of two loads must never stand together.
        shutil.rmtree(replay, ignore_errors=True)
        replay.mkdir()
        for name, text in texts.items():
            (replay / name).write_text(text)
        offline = checker.check_offline(replay / "plan.json", replay / "admin.json")
        return _difference(live or checker.check(WAYS["plan"]), offline)
    except NoAnswer as error:
        return str(error)


def _gather(checker: Checker) -> dict[str, str]:
    plan = json.loads(checker.workspace.planned().read_text())
    # The first repeats resource_changes, and the second is not work that the apply does.
    plan["planned_values"] = {"root_module": {}}
    plan.pop("resource_drift", None)
    texts = {
        "plan.json": _compact(plan),
        "admin.json": checker.snapshot(WAYS["plan"]),
        "member.json": checker.snapshot(WAYS["member"]),
    }
    state = checker.workspace.directory / "terraform.tfstate"
    if state.exists():
        texts[state.name] = _compact(json.loads(state.read_text()))
    return texts


def _compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":")) + "\n"


def _portable(text: str, workspace: Workspace) -> str:
    for folder in (workspace.directory, workspace.root, layout.ETC):
        text = text.replace(f"{folder}/", "").replace(str(folder), ".")
    return text


def _local_path(text: str, folder: Path, checker: Checker) -> str | None:
    paths = (layout.HOME, layout.TOOLS, layout.SOURCE.parent, folder.resolve(), checker.binary)
    return next((str(path) for path in paths if str(path) in text), None)


def _difference(live: Json, offline: Json) -> str | None:
    if live["verdict"] != offline["verdict"]:
        return f"said {live['verdict']} live, but {offline['verdict']} from the snapshot"
    if _findings(live) != _findings(offline):
        return f"found {json.dumps(_findings(live))} live, but {json.dumps(_findings(offline))} from the snapshot"
    return None


def _findings(report: Json) -> list[Json]:
    """The two checks read the plan from different paths."""
    return [{key: value for key, value in item.items() if key != "input"} for item in report.get("findings") or []]
