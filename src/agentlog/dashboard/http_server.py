"""Listens on loopback, and leaves no trace in a program that it shares a process with."""

from __future__ import annotations

import asyncio
import errno
import logging
import os
import secrets
import socket
import threading
from urllib.parse import quote

import uvicorn

from agentlog import faults, settings
from agentlog.dashboard import running_forks
from agentlog.dashboard.access import Guards
from agentlog.dashboard.cache import RunCache
from agentlog.dashboard.request_handler import application
from agentlog.dashboard.store_search import ReadAhead

HOST = "127.0.0.1"
_LOGGERS = ("uvicorn.error", "uvicorn.access", "asyncio")


class _Uvicorn(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # A request that waits for a fork would keep the process from ending.
        running_forks.cancel_all()
        await super().shutdown(sockets)


class Server:
    """Takes connections from the moment it is made, and answers them once it runs."""

    def __init__(self, port: int) -> None:
        faults.report_setting_problems()
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
            raise OSError(f"the dashboard cannot listen on port {port}: {cause}; give another port") from None
        # A forked worker would hold the port after the program has gone.
        os.register_at_fork(after_in_child=self._socket.close)
        self.token = settings.current().token or secrets.token_hex(16)
        # A browser sends the fragment to nobody.
        self.link = f"http://{HOST}:{self._socket.getsockname()[1]}/#token={quote(self.token, safe='')}"
        cache = RunCache(settings.current().store)
        self._ahead = ReadAhead(cache)
        # Uvicorn's logging options would reconfigure the loggers of the program's own uvicorn.
        self._config = uvicorn.Config(
            Guards(application(cache, self._ahead), self.token),
            log_config=None,
            http="h11",
            ws="none",
            lifespan="off",
            interface="asgi3",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        self._config.load()

    def read_ahead(self) -> None:
        """Not for a server inside a program, whose time it would take."""
        threading.Thread(target=self._ahead.run, name="agentlog-read-ahead", daemon=True).start()

    def run(self) -> None:
        thread = threading.get_ident()
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(lambda _: threading.get_ident() != thread)
        asyncio.run(_Uvicorn(self._config).serve([self._socket]))
