"""Follows work into threads, pools, processes and tasks, and records failures and warnings there."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["RuntimeInstrumentor"]


class RuntimeInstrumentor(Instrumentor):
    """Covers threading, concurrent.futures, multiprocessing, subprocess, asyncio and logging."""

    _name = "agentlog_runtime"
