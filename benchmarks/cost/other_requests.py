"""What an HTTP request that is no model call pays for the hooks, on loopback.

Run alone with `python -m benchmarks.cost.other_requests`.
"""

import asyncio
import atexit
import json
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable

from benchmarks.figures import milliseconds, print_table, ratio

REQUESTS_A_ROUND = 10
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


def _clients(url: str) -> dict[str, Callable[[], object]]:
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

    def repeated(send: Callable[[], object]) -> Callable[[], object]:
        return lambda: [send() for _ in range(REQUESTS_A_ROUND)]

    session, pool = loop.run_until_complete(new_session()), urllib3.PoolManager()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    clients = {"httpx": httpx.Client(trust_env=False), "httpx2": httpx2.Client(trust_env=False)}
    clients["requests"] = requests.Session()
    clients["requests"].trust_env = False
    atexit.register(lambda: loop.run_until_complete(session.close()))
    return {
        **{name: repeated(lambda one=one: one.post(url, json=ORDER)) for name, one in clients.items()},
        "urllib3": repeated(lambda: pool.request("POST", url, json=ORDER)),
        "urllib": repeated(lambda: opener.open(url, json.dumps(ORDER).encode()).read()),
        "aiohttp": lambda: loop.run_until_complete(post()),
    }


def _measure(rounds: int) -> None:
    """The hooks go on and off in one process, so both sides have the same heap and connections."""
    from agentlog_instrumentors.http import HTTPInstrumentor

    command = [sys.executable, "-m", __spec__.name, "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        hooks, rows = HTTPInstrumentor(), []
        for name, send in _clients(f"http://127.0.0.1:{int(server.stdout.readline())}/v1/orders").items():
            seconds: dict[bool, list[float]] = {False: [], True: []}
            for number in range(rounds):
                for is_on in (number % 2 == 0, number % 2 == 1):
                    # Python specialises code anew after a class has changed, so both sides begin that way.
                    hooks.instrument()
                    if not is_on:
                        hooks.uninstrument()
                    send()
                    began = time.process_time()
                    send()
                    seconds[is_on].append((time.process_time() - began) / REQUESTS_A_ROUND)
                    if is_on:
                        hooks.uninstrument()
            rows.append([name, milliseconds(seconds[False]), ratio(seconds[True], seconds[False], digits=3)])
    print_table(("A POST that is no model call", "Untraced", "Traced ÷ untraced"), rows)


def report(rounds: int) -> None:
    subprocess.run([sys.executable, "-m", __spec__.name, str(rounds)], check=True)


if __name__ == "__main__":
    task = "".join(sys.argv[1:]) or "100"
    asyncio.run(_serve()) if task == "serve" else _measure(int(task))
