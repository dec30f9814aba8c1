"""Where a web app can be imported from, and whether a server is running it."""

from __future__ import annotations

import sys
import threading
import traceback
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from agentlog.capture import sources
from agentlog.originals import os
from agentlog.values import redact_text

SERVERS = (
    "uvicorn", "gunicorn", "hypercorn", "daphne", "granian", "waitress", "cheroot", "werkzeug.serving",
    "werkzeug._reloader", "socketserver", "gevent.baseserver", "gevent.pywsgi", "django.utils.autoreload",
    "aiohttp.worker", "sanic.worker",
)  # fmt: skip
FACTORIES = ("create_app", "make_app")
MAIN_MODULES = ("__main__", "__mp_main__")
MAX_APPS = 64


class Whereabouts(NamedTuple):
    app: str | None
    """As "module:name", where the module may be "__main__"."""
    folder: str | None
    is_served: bool


_known: dict[int, Whereabouts] = {}


def whereabouts(app: object) -> Whereabouts:
    if (found := _known.get(id(app))) is None:
        if len(_known) >= MAX_APPS:
            _known.clear()
        found = _known[id(app)] = Whereabouts(*_name(app), _is_served(app))
    return found


def _name(app: object) -> tuple[str | None, str | None]:
    # A module comes after those that it imports, and the last to hold the app has added all of its routes.
    own = [(name, vars(module)) for name, module in reversed(sys.modules.copy().items()) if _is_own(module)]
    own.sort(key=lambda pair: pair[0] in MAIN_MODULES)
    holders = [
        (module, names, key) for module, names in own for key, held in names.copy().items() if held is app
    ]
    factories = [
        (module, names, key)
        for module, names in own
        for key in FACTORIES
        if type(names.get(key)) is FunctionType
    ]
    for module, names, key in holders + factories:
        module = "__main__" if module in MAIN_MODULES else module
        return f"{module}:{key}", redact_text(_import_folder(module, names))
    return None, None


def _is_own(module: object) -> bool:
    file = vars(module).get("__file__") if type(module) is ModuleType else None
    if type(file) is not str or not file.endswith(".py"):
        return False
    return sources.locate(file)[1] and not vars(module).get("__name__", "").startswith("agentlog")


def _import_folder(module: str, names: dict[str, Any]) -> str:
    folder: str = os.path.abspath(names["__file__"])
    for _ in range(module.count(".") + 1 + ("__path__" in names)):
        folder = os.path.dirname(folder)
    return folder


def _is_served(app: object) -> bool:
    """Not so under a test client, nor where a script runs a server in a thread and goes on."""
    main = sys._current_frames().get(threading.main_thread().ident or 0) or sys._getframe()
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(main)]
    # Tornado runs on the program's own event loop, and so leaves no frame to go by.
    is_tornados = any(each.__module__ == "tornado.web" for each in type(app).__mro__)
    is_tornado = (
        is_tornados
        and threading.current_thread() is threading.main_thread()
        and "tornado.testing" not in sys.modules
    )
    is_named = "aiohttp.web" in modules or any(name.startswith(SERVERS) for name in modules)
    return "uwsgi" in sys.modules or is_tornado or is_named
