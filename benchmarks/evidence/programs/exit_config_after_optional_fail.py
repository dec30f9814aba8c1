"""sys.exit because a local env var is missing; the failed metrics call is optional."""

import contextlib
import os
import sys

from chores import ask

from agentlog import tool


@tool
def send_metric(name):
    raise ConnectionError("statsd is not running")


with contextlib.suppress(ConnectionError):
    send_metric("startup")
text = ask("Write a greeting", "Hello there, team!")
if not os.environ.get("REPORT_BUCKET"):
    sys.exit("REPORT_BUCKET is not set")
