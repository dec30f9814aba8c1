"""Aims a deadline at a random moment of each kind of recording, and prints whatever then goes wrong."""

import gc
import random
import signal
import sys
import time
import timeit
import traceback
import warnings

from opentelemetry import trace

import agentlog
from agentlog.interrupts import held


class Deadline(Exception):
    pass


KINDS = (Deadline, TimeoutError, OSError, ValueError, KeyError, RuntimeError, KeyboardInterrupt, SystemExit)
raised = None


def expire(number, frame):
    global raised
    raised = random.choice(KINDS)("deadline")
    raise raised


signal.signal(signal.SIGALRM, expire)
agentlog.enable()
assert signal.getsignal(signal.SIGALRM) is expire
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@agentlog.tool
def search(query):
    sys.stdout.write("")
    return [{"id": number, "text": query} for number in range(20)]


@agentlog.tool
def divide(number):
    return 1 / number


@agentlog.tool
def pages():
    yield from range(3)


@agentlog.tool
async def fetch():
    return search("nested")


def failure():
    try:
        divide(0)
    except ZeroDivisionError:
        agentlog.log_error("failed")


def blocks():
    with agentlog.session("agent"), agentlog.tool_call("block"), agentlog.llm_call("model", "hello") as call:
        call["response"] = "hi"


def coroutine():
    for _ in fetch().__await__():
        pass
    (lambda: None)()  # A signal that lands as a loop ends is delivered at the next call.


ACTIONS = {
    "tool": lambda: search("a"),
    "generator": lambda: list(pages()),
    "log": lambda: agentlog.log("line", size=1),
    "collection": lambda: gc.collect(0),
    "failure": failure,
    "blocks": blocks,
    "coroutine": coroutine,
}


def aim_at(name, action, rounds):
    seconds = 1.5 * min(timeit.repeat(action, number=1, repeat=4))
    for _ in range(rounds):
        is_late = False
        try:
            signal.setitimer(signal.ITIMER_REAL, 1e-6 + random.random() * seconds)
            action()
            is_late = not not held  # noqa: SIM208 (a call would let Python deliver it)
            for _ in range(500):
                time.sleep(0.01)
        except BaseException as error:
            if error is not raised or traceback.extract_tb(error.__traceback__)[-1].name != "expire":
                print(name, "raised", traceback.format_exc())
        else:
            print(name, "lost its deadline")
        if is_late:
            print(name, "returned before its deadline was raised")
        if "write" in vars(sys.stdout) or trace.get_current_span().get_span_context().is_valid:
            sys.exit(f"{name} left something behind after {''.join(traceback.format_exception(raised))}")


warnings.filterwarnings("ignore", ".*never awaited")
random.seed(1)
for name, action in ACTIONS.items():
    aim_at(name, action, int(sys.argv[1]))
search("last")
