"""What an HTTP request that is no model call pays for the hooks, on loopback.

Run alone with `python -m benchmarks.cost.other_requests`.
"""

import asyncio
import atexit
import json
import multiprocessing
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Awaitable, Callable
from multiprocessing.connection import Connection

import agentlog
from benchmarks.figures import median_with_interval, milliseconds, print_table

REQUESTS_A_ROUND = 5
ROUNDS = 30
WARM_UP_ROUNDS = 12
PAIRS = 30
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


def _client_process(url: str, is_traced: bool, orders: Connection) -> None:
    if is_traced:
        agentlog.enable()
    clients = _clients(url)
    orders.send(list(clients))
    while name := orders.recv():
        orders.send(clients[name]())


def _measure_pair(url: str, order: random.Random) -> dict[str, list[float]]:
    """By client: the median seconds of a request in an untraced process, and its ratio in a traced one."""
    context, sides, processes, found = multiprocessing.get_context("fork"), {}, [], {}
    for is_traced in order.sample((False, True), 2):
        sides[is_traced], theirs = context.Pipe()
        processes.append(context.Process(target=_client_process, args=(url, is_traced, theirs), daemon=True))
        processes[-1].start()
        names = sides[is_traced].recv()
    for name in names:
        rounds = []
        for _ in range(WARM_UP_ROUNDS + ROUNDS):
            seconds = {}
            for is_traced in order.sample((False, True), 2):
                sides[is_traced].send(name)
                seconds[is_traced] = sides[is_traced].recv() / REQUESTS_A_ROUND
            rounds.append((seconds[False], seconds[True] / seconds[False]))
        found[name] = list(map(statistics.median, zip(*rounds[WARM_UP_ROUNDS:], strict=True)))
    for side in sides.values():
        side.send(None)
    for process in processes:
        process.join()
    return found


def _measure(pairs: int) -> None:
    """Two processes differ a little by chance, so there are many pairs, all forked from this one."""
    command = [sys.executable, "-m", __spec__.name, "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        url, order = f"http://127.0.0.1:{int(server.stdout.readline())}/v1/orders", random.Random(0)
        for send in _clients(url).values():
            send()  # So that no pair spends its time on imports.
        measured = [_measure_pair(url, order) for _ in range(pairs)]
    rows = []
    for name in measured[0]:
        seconds, ratios = zip(*(pair[name] for pair in measured), strict=True)
        rows.append([name, milliseconds(seconds), median_with_interval(ratios)])
    print_table(("A POST that is no model call", "Untraced, ms", "Traced ÷ untraced"), rows)


def report(pairs: int = PAIRS) -> None:
    with tempfile.TemporaryDirectory() as store:
        command = [sys.executable, "-m", __spec__.name, "measure", str(pairs)]
        subprocess.run(command, check=True, env=os.environ | {"AGENTLOG_DIR": store})


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["serve"]:
            asyncio.run(_serve())
        case ["measure", pairs]:
            _measure(int(pairs))
        case given:
            report(*map(int, given))
