"""The dashboard: a page and an HTTP API over the views. Only `start` is public."""

from __future__ import annotations

import importlib.util
import threading

from agentlog import faults

__all__ = ["start"]

DEFAULT_PORT = 7878
NEEDS = ("starlette", "uvicorn")

_links: dict[int, str] = {}
_starting = threading.Lock()


def start(port: int = DEFAULT_PORT) -> str | None:
    """Serve the dashboard on 127.0.0.1 in a background thread, until the program ends.

    Args:
        port: The port to listen on. With 0, any free port is used.

    Returns:
        The link to open, which is also printed. If the port is in use or the `dashboard` extra is not
        installed, it prints why and returns None.

    Example:
        link = agentlog.dashboard.start(port=0)
    """
    if not all(map(importlib.util.find_spec, NEEDS)):
        faults.say("the dashboard needs its extra; in a clone, run: pip install '.[dashboard]'")
        return None
    from agentlog.dashboard.http_server import Server

    with _starting:
        if port not in _links:
            try:
                server = Server(port)
            except OSError as error:
                faults.say(str(error))
                return None
            threading.Thread(target=server.run, name="agentlog-dashboard", daemon=True).start()
            _links[port] = server.link
            faults.say(f"dashboard at {server.link}")
        return _links[port]
