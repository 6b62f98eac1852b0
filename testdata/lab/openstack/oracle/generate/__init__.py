"""Writes random scenarios near a limit. It only aims; `trial record` finds the truth."""

import random
from pathlib import Path

from . import groups, mixed, single, state, volumes

_KINDS = (single.draw, mixed.draw, groups.draw, state.draw, volumes.draw)


def generate(seed: int, count: int, out: Path) -> list[Path]:
    folders = [out / f"random-{seed}-{number}" for number in range(1, count + 1)]
    for number, folder in enumerate(folders):
        dice = random.Random(folder.name)
        _KINDS[number % len(_KINDS)](dice).write(folder, in_module=dice.random() < 0.35)
    return folders
