"""Gets hold of a web app: by its name, or by running a script up to where it would start a server."""

from __future__ import annotations

import ast
import functools
import inspect
import pkgutil
import runpy
import socket
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import wrapt

from agentlog.replay.request.commands import GIVE_APP

Answer = Callable[[object], None]

SERVER_STARTS: dict[tuple[str, str], Callable[..., object]] = {
    ("uvicorn", "run"): lambda _, app, **__: app,
    ("uvicorn.server", "Server.run"): lambda server, *_, **__: server.config.app,
    ("werkzeug.serving", "run_simple"): lambda _, hostname, port, application, *__, **___: application,
    ("wsgiref.simple_server", "make_server"): lambda _, host, port, app, *__, **___: app,
    ("waitress", "serve"): lambda _, app, **__: app,
    ("aiohttp.web", "run_app"): lambda _, app, **__: app,
    ("tornado.tcpserver", "TCPServer.listen"): lambda server, *_, **__: server.request_callback,
    ("sanic.mixins.startup", "StartupMixin.run"): lambda app, *_, **__: app,
}
"""Each function that starts a server, and the app among its `self` and its arguments."""


def load(name: str, arguments: Sequence[str], answer: Answer) -> None:
    if not name.endswith(".py"):
        answer(_resolved(name))
        return
    for (module, function), find in SERVER_STARTS.items():
        stand_in = functools.partial(_instead_of_server, find, answer)
        wrapt.register_post_import_hook(functools.partial(_patch, function, stand_in), module)
    wrapt.wrap_function_wrapper(
        socket.socket, "listen", lambda *_: _give_up(f"{name} starts an unknown server")
    )
    sys.argv = [name, *arguments]
    runpy.run_path(name, run_name="__main__")
    _give_up(f"{name} started no server")


def _patch(function: str, stand_in: Callable[..., Any], module: object) -> None:
    wrapt.wrap_function_wrapper(module, function, stand_in)


def _instead_of_server(
    find: Callable[..., object], answer: Answer, _: object, instance: object, args: Any, kwargs: Any
) -> None:
    app = find(instance, *args, **kwargs)
    answer(_resolved(app) if isinstance(app, str) else _built(app))


def _resolved(name: str) -> object:
    """As servers spell it: "module:app", "module:factory" or "module:factory('argument')"."""
    path, bracket, rest = name.partition("(")
    found = pkgutil.resolve_name(path)
    if not bracket:
        return _built(found)
    call = ast.parse(f"factory({rest}", mode="eval").body
    assert isinstance(call, ast.Call)
    named = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    return found(*map(ast.literal_eval, call.args), **named)


def _built(app: Any) -> object:
    """An app takes arguments, and a factory needs none."""
    parameters = inspect.signature(app).parameters.values() if inspect.isfunction(app) else None
    return (
        app()
        if parameters is not None and all(each.default is not each.empty for each in parameters)
        else app
    )


def _give_up(reason: str) -> NoReturn:
    sys.exit(f"agentlog: {reason}; {GIVE_APP}")
