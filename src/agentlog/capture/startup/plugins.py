"""The one table of what start-up uses from the layers above it. Each is imported when it is asked for."""

from __future__ import annotations

import pkgutil
from typing import Any

PLUGINS = {
    "begin replay": "agentlog.replay.playback.program:begin",
    "open journal": "agentlog_exporters.context_file:open_journal",
    "integrations": "agentlog_instrumentors.catalog:INTEGRATIONS",
    # Their modules are imported on first use, so `preload` loads them all before a fork.
    "analysis": "agentlog.analysis",
    "api": "agentlog.api",
    "views": "agentlog.views",
}


def load(name: str) -> Any:
    return pkgutil.resolve_name(PLUGINS[name])
