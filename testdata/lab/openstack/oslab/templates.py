"""Starts nova and cinder as forks of a process that has only imported them.

Importing is half the cost of a load. Both read settings while they are imported, so a template
serves only as long as its configuration file stays the same.
"""

import os
from pathlib import Path

from . import config, layout, processes


def start(name: str) -> None:
    """Starts the template, unless one with the present configuration runs."""
    settings, used = Path(config.path(name)).read_text(), layout.RUN / f"{_template(name)}.conf"
    if not used.exists() or used.read_text() != settings:
        stop(name)
    used.write_text(settings)
    if not requests(name).exists():
        os.mkfifo(requests(name))
    processes.start(_template(name), processes.python("-m", "oslab.services", name, "--template"))


def fork(name: str) -> None:
    def asked() -> bool:
        try:
            pipe = os.open(requests(name), os.O_WRONLY | os.O_NONBLOCK)
        except OSError:  # the template is not listening yet
            return False
        os.write(pipe, b"\n")
        os.close(pipe)
        return True

    processes.wait_ready(_template(name), asked)
    processes.wait_until(lambda: processes.recorded(name), f"{name} to be forked", pause=0.05)


def stop(name: str) -> None:
    processes.stop(_template(name))


def requests(name: str) -> Path:
    """The pipe on which each byte asks for one fork."""
    return layout.RUN / f"{name}.fifo"


def _template(name: str) -> str:
    return f"{name}-template"
