"""The versions of the installed packages."""

from __future__ import annotations

import contextlib
import sys

from agentlog.originals import os


def installed() -> dict[str, str]:
    """From the names of metadata folders: opening each one would take longer than all of start-up."""
    versions: dict[str, str] = {}
    for folder in filter(os.path.isdir, sys.path):
        with contextlib.suppress(OSError):
            for entry in os.listdir(folder):
                if entry.endswith(".dist-info"):
                    name, _, version = entry.removesuffix(".dist-info").partition("-")
                    versions.setdefault(name.lower().replace("_", "-"), version)
    return dict(sorted(versions.items()))
