"""Follows work into threads, pools, processes and tasks, and records failures and warnings there."""

from __future__ import annotations

from agentlog_instrumentors.patching import PatchingInstrumentor

__all__ = ["RuntimeInstrumentor"]

_POOL_METHODS = ("apply_async", "map", "map_async", "starmap", "starmap_async", "imap", "imap_unordered")


class RuntimeInstrumentor(PatchingInstrumentor):
    """Covers threading, concurrent.futures, multiprocessing, subprocess, asyncio and logging."""

    _home = __name__
    _targets = {  # noqa: RUF012
        "threading": {"Thread.start": "threads:start"},
        "concurrent.futures.thread": {"ThreadPoolExecutor.submit": "pools:submit"},
        "concurrent.futures.process": {"ProcessPoolExecutor.submit": "pools:submit"},
        "multiprocessing.pool": {f"Pool.{method}": "pools:submit" for method in _POOL_METHODS},
        "multiprocessing.process": {
            "BaseProcess.start": "processes:start",
            "BaseProcess._bootstrap": "processes:bootstrap",
        },
        "subprocess": {"Popen.__init__": "processes:popen"},
        "asyncio.base_events": {
            "BaseEventLoop.create_task": "tasks:create_task",
            "BaseEventLoop.call_exception_handler": "tasks:call_exception_handler",
            "BaseEventLoop.close": "tasks:close",
        },
        "logging": {"Logger.callHandlers": "log_records:call_handlers"},
    }

    def _diagnose(self) -> list[tuple[str, str]]:
        problems = [row for row in super()._diagnose() if row[1].startswith("not")]
        return problems or [("threads, pools, asyncio, logging", "patched when imported")]
