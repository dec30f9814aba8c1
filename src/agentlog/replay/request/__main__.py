"""The program that a replay of one web request runs."""

from __future__ import annotations

import argparse
import asyncio
import os
import sys
from pathlib import Path
from typing import NoReturn

from agentlog import faults
from agentlog.capture import lifecycle, switch
from agentlog.journal import suites
from agentlog.replay.request import app_loading, calling
from agentlog.replay.request.commands import MODULE
from agentlog.replay.shared_state import SharedState
from agentlog_instrumentors.hosts.web_responses import SERVER_ERROR

CLIENT_ERROR = 400
TURNED_AWAY = (401, 403, 405)


def main() -> None:
    parser = argparse.ArgumentParser(f"python -m {MODULE}", description=__doc__)
    parser.add_argument("-H", "--header", action="append", default=[], help='"Name: value", to replace one')
    parser.add_argument("app", help="MODULE:NAME, or a script that starts the server")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="of the script")
    options = parser.parse_args()
    folder = os.environ.get(switch.REPLAY_VARIABLE)
    script = SharedState(Path(folder)).plan().script if folder else None
    if script is None or script.request is None:
        parser.error("this is a command for agentlog replay or make-test, with a request's session")
    recorded, old_status = script.request, script.http_status or SERVER_ERROR
    lifecycle.record_fact(suites.ALONE, script.alone)
    request = calling.Request.from_record(recorded, options.header)

    tasks = []

    def answer(app: object) -> None:
        """Exits. A script that starts its server on a running loop goes on until the response has come."""
        if asyncio._get_running_loop() is None:
            finish(calling.call(app, request))
        tasks.append(asyncio.ensure_future(calling.async_call(app, request)))
        tasks[-1].add_done_callback(lambda task: task.cancelled() or finish(task.result()))

    def finish(response: calling.Response) -> NoReturn:
        sys.stdout.flush()
        os.write(1, b"HTTP %d\n%s\n" % (response.status, response.body))
        # A fix may well answer bad input with a 4xx. Being turned away shows nothing.
        is_worse = response.status in TURNED_AWAY or response.status >= CLIENT_ERROR > old_status
        if response.status in TURNED_AWAY and request.hidden_headers:
            faults.say(
                f"the header {request.hidden_headers[0]} was redacted; give one after --, as in: "
                f"python -m {MODULE} -H '{request.hidden_headers[0]}: VALUE' {options.app}"
            )
        has_failed = response.has_raised or response.status >= SERVER_ERROR
        sys.exit(int(has_failed or (is_worse and response.status != old_status)))

    if recorded.folder:
        sys.path.insert(0, recorded.folder)
    app_loading.load(options.app, options.arguments, answer)


if __name__ == "__main__":
    main()
