"""Which files of a scenario are Terraform's input."""

import shutil
from pathlib import Path

FIRST = "before"
_SUFFIXES = (".tf", ".tf.json", ".tfvars")


def files(folder: Path) -> list[Path]:
    """Relative to the folder; includes modules and the first apply's own configuration."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.name.endswith(_SUFFIXES))
    return sorted(path for path in found if ".terraform" not in path.parts)


def install(folder: Path, directory: Path) -> None:
    """Makes the folder's configuration the only one in the directory, and leaves any state there."""
    for path in files(directory):
        (directory / path).unlink()
    for path in files(folder):
        if path.parts[0] != FIRST:
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / path, directory / path)
