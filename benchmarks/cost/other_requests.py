"""What an HTTP request that is no model call pays for the hooks, on loopback.

Run alone with `python -m benchmarks.cost.other_requests`.
"""

import asyncio
import atexit
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Awaitable, Callable

from benchmarks.figures import milliseconds, print_table, sure_ratio

REQUESTS_A_ROUND = 5
ROUNDS = 600
HOOKS = ("http", "openai", "anthropic", "litellm", "runtime")
ORDER = {"customer": "C-1", "lines": [{"item": "tea", "count": count} for count in range(20)]}
REPLY = b'HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 12\r\n\r\n{"ok": true}'


class _Server(asyncio.Protocol):
    """Answers once a request's body has come. It runs in another process, so its time is not counted."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport, self._data = transport, b""

    def data_received(self, data: bytes) -> None:
        self._data += data
        if self._data.endswith(b"]}"):
            self._data = b""
            self._transport.write(REPLY)


async def _serve() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    await asyncio.get_running_loop().create_server(_Server, sock=listener)
    print(listener.getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


def _clients(url: str) -> dict[str, Callable[[], float]]:
    """Each sends a round of requests, and says how much CPU time they took."""
    import aiohttp
    import httpx
    import httpx2
    import requests
    import urllib3

    loop = asyncio.new_event_loop()

    async def new_session() -> aiohttp.ClientSession:
        return aiohttp.ClientSession()

    async def post() -> None:
        for _ in range(REQUESTS_A_ROUND):
            async with session.post(url, json=ORDER) as response:
                await response.read()

    async def post_by_httpx() -> None:
        for _ in range(REQUESTS_A_ROUND):
            await async_client.post(url, json=ORDER)

    async def timed(send_all: Callable[[], Awaitable[None]]) -> float:
        began = time.process_time()
        await send_all()
        return time.process_time() - began

    def repeated(send: Callable[[], object]) -> Callable[[], float]:
        def send_all() -> float:
            began = time.process_time()
            for _ in range(REQUESTS_A_ROUND):
                send()
            return time.process_time() - began

        return send_all

    session, pool = loop.run_until_complete(new_session()), urllib3.PoolManager()
    async_client = httpx.AsyncClient(trust_env=False)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    clients = {"httpx": httpx.Client(trust_env=False), "httpx2": httpx2.Client(trust_env=False)}
    clients["requests"] = requests.Session()
    clients["requests"].trust_env = False
    atexit.register(lambda: loop.run_until_complete(session.close()))
    return {
        **{name: repeated(lambda one=one: one.post(url, json=ORDER)) for name, one in clients.items()},
        "httpx, async": lambda: loop.run_until_complete(timed(post_by_httpx)),
        "urllib3": repeated(lambda: pool.request("POST", url, json=ORDER)),
        "urllib": repeated(lambda: opener.open(url, json.dumps(ORDER).encode()).read()),
        "aiohttp": lambda: loop.run_until_complete(timed(post)),
    }


def _measure(rounds: int) -> None:
    """The hooks go on and off in one process, so both sides have the same heap and connections."""
    import agentlog
    from agentlog_instrumentors.catalog import INTEGRATIONS

    def seconds_a_request(send: Callable[[], float], is_on: bool) -> float:
        # Python specialises code anew after a class has changed, so both sides begin that way.
        for action in ("detach", "attach") if is_on else ("attach", "detach"):
            for name in HOOKS:
                getattr(INTEGRATIONS[f"agentlog_{name}"], action)()
        send()
        send()
        return send() / REQUESTS_A_ROUND

    command = [sys.executable, "-m", __spec__.name, "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        agentlog.enable()
        rows, order = [], random.Random(0)
        for name, send in _clients(f"http://127.0.0.1:{int(server.stdout.readline())}/v1/orders").items():
            seconds: dict[bool, list[float]] = {False: [], True: []}
            for _ in range(rounds):
                for is_on in order.sample((False, True), 2):
                    seconds[is_on].append(seconds_a_request(send, is_on))
            rows.append([name, milliseconds(seconds[False]), sure_ratio(seconds[True], seconds[False])])
    print_table(("A POST that is no model call", "Untraced, ms", "Traced ÷ untraced"), rows)


def report(rounds: int = ROUNDS) -> None:
    with tempfile.TemporaryDirectory() as store:
        command = [sys.executable, "-m", __spec__.name, "measure", str(rounds)]
        subprocess.run(command, check=True, env=os.environ | {"AGENTLOG_DIR": store})


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["serve"]:
            asyncio.run(_serve())
        case ["measure", rounds]:
            _measure(int(rounds))
        case given:
            report(*map(int, given))
