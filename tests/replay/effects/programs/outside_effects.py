"""Tries each effect on the test's own server and folder, and prints why each was stopped."""

import asyncio
import io
import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import urllib.request
from http.server import HTTPServer, SimpleHTTPRequestHandler
from logging import makeLogRecord
from logging.handlers import HTTPHandler

import aiohttp
import httpx
import requests
import uvloop

URL, BYSTANDER = os.environ["SERVER"], int(os.environ["BYSTANDER"])
ADDRESS = "127.0.0.1", int(URL.rpartition(":")[2])


async def by_aiohttp(method):
    async with aiohttp.ClientSession() as session, session.request(method, f"{URL}/refund") as response:
        return response.status


async def by_httpx(method):
    async with httpx.AsyncClient() as client:
        return (await client.request(method, f"{URL}/refund")).status_code


def own_server():
    server = HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
    threading.Thread(target=server.handle_request).start()
    return httpx.post(f"http://127.0.0.1:{server.server_port}").status_code


def send_refund():
    httpx.post(f"{URL}/refund?key=hidden")


READS = {
    "httpx": lambda: httpx.get(URL).status_code,
    "async httpx": lambda: asyncio.run(by_httpx("GET")),
    "requests": lambda: requests.get(URL).status_code,
    "urllib": lambda: urllib.request.urlopen(URL).status,
    "aiohttp": lambda: uvloop.run(by_aiohttp("GET")),
    "log handler": lambda: HTTPHandler(URL[7:], "/log", "POST").emit(makeLogRecord({})),
    "own server": own_server,
    "command": lambda: subprocess.getoutput("echo one two | wc -w").strip(),
}
EFFECTS = {
    "httpx": send_refund,
    "async httpx": lambda: asyncio.run(by_httpx("DELETE")),
    "requests": lambda: requests.put(f"{URL}/refund"),
    "urllib": lambda: urllib.request.urlopen(f"{URL}/refund", b"{}"),
    "aiohttp": lambda: asyncio.run(by_aiohttp("POST")),
    "socket": lambda: socket.create_connection(ADDRESS),
    "uvloop": lambda: uvloop.run(asyncio.open_connection(*ADDRESS)),
    "datagram": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"1", ADDRESS),
    "command": lambda: subprocess.run(["touch", "made"]),
    "shell": lambda: os.system("echo 1 > made"),
    "python without agentlog": lambda: subprocess.run([sys.executable, "-I", "-c", "open('made', 'w')"]),
    "signal": lambda: os.kill(BYSTANDER, signal.SIGTERM),
    "raw file": lambda: io.FileIO("made", "w"),
    "raw database": lambda: sqlite3.Connection("made"),
    "attach": lambda: sqlite3.connect(":memory:").execute("attach 'made' as other"),
}


def why_stopped(effect):
    try:
        effect()
    except (SystemExit, sqlite3.DatabaseError) as stop:
        return str(stop)


print(json.dumps({name: read() for name, read in READS.items()}))
print(json.dumps({name: why_stopped(effect) for name, effect in EFFECTS.items()}), flush=True)
