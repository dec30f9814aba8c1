"""How a multiprocessing child ends. It prints its own traceback and leaves by `os._exit`, past every hook."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable
from typing import Any

import wrapt

from agentlog.capture import lifecycle
from agentlog.capture.crashes import error_steps
from agentlog_instrumentors.patches import Args, Kwargs

_is_followed = False


def bootstrap(wrapped: Callable[..., Any], process: Any, args: Args, kwargs: Kwargs) -> Any:
    global _is_followed
    _is_followed, run = True, process.run

    def run_and_report() -> None:
        del process.run
        try:
            run()
        except BaseException as error:
            error_steps.report(error, error_steps.UNCAUGHT)
            raise

    if "run" not in vars(process):
        process.run = run_and_report
    try:
        return wrapped(*args, **kwargs)
    finally:
        lifecycle.close()


def follow_if_running() -> None:
    """If the child's target turns agentlog on, `_bootstrap` has begun, so its last two calls are wrapped."""
    process = sys.modules.get("multiprocessing.process")
    if process is not None and process.parent_process() is not None and not _is_followed:
        wrapt.wrap_function_wrapper(traceback, "print_exc", _before(_report_crash))
        wrapt.wrap_function_wrapper("multiprocessing.util", "_flush_std_streams", _before(lifecycle.close))


def _report_crash() -> None:
    error_steps.report(sys.exception(), error_steps.UNCAUGHT)


def _before(action: Callable[[], None]) -> Callable[..., Any]:
    def wrapper(wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
        if not _is_followed and sys._getframe(1).f_code.co_qualname == "BaseProcess._bootstrap":
            action()
        return wrapped(*args, **kwargs)

    return wrapper
