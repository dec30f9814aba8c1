"""Unrelated work for the buggy programs to do around their cause, full of values that could mislead."""

import contextlib
import itertools
import json
import os
import random
import sys

from agentlog import llm_call, tool, tool_call

# Each program gets chores of its own, the same in every run.
_random = random.Random(os.path.basename(sys.argv[0]))
_turns = itertools.count()
_HOUSEKEEPING = ["rotate_logs", "renew_lease", "vacuum_index", "sync_clock", "prune_images", "load_flags"]
_OUTCOMES = [None, 0, [], {"status": "ok", "count": 12}, "2031-03-04", {"region": "eu-west", "retries": 3}]


@tool
def record_metric(name, value):
    pass


@tool
def queue_depth(shard):
    return _random.randrange(300)


@tool
def is_healthy(host):
    return True


@tool
def read_sensor(sensor):
    return {"sensor": sensor, "level": round(_random.uniform(0, 9), 1), "note": None, "ok": True}


@tool
def cache_get(key):
    if _random.random() < 0.08:
        return None
    return {"id": f"C-{_random.randrange(1000, 1200)}", "price": _random.randrange(40, 8000) / 4}


@tool
def open_alerts(team):
    return [f"ALR-{_random.randrange(9000)}" for _ in range(_random.choice([0, 0, 1, 3]))]


@tool
def ping_mirror(mirror, attempt):
    if attempt == 1 and _random.random() < 0.15:
        raise TimeoutError(f"{mirror} did not answer in 2 s")
    return _random.choice([200, 204, 304])


def ask(prompt, reply, model="small-model"):
    with llm_call(model, prompt) as call:
        call.update(response=reply, tokens_in=len(prompt) // 4, tokens_out=len(reply) // 4)
    return reply


def _measure(turn):
    record_metric("depth", queue_depth(f"shard-{turn}"))
    read_sensor(f"probe-{turn}")


def _look_up(turn):
    cache_get(f"page:{turn}")
    open_alerts(f"team-{turn % 7}")
    is_healthy(f"node-{turn}.internal")


def _retry(turn):
    for attempt in (1, 2):
        with contextlib.suppress(TimeoutError):
            return ping_mirror(f"mirror-{turn % 5}", attempt)
    return None


def _summarise(turn):
    grade = json.dumps({"score": _random.randrange(11) / 10, "priority": _random.choice(["low", "high"])})
    prose = f"Shift {turn} was quiet: 3 alerts, 12 tickets and no outage."
    ask(f"Sum up shift {turn}.", _random.choice([grade, prose, str(_random.randrange(1, 6))]))


def _keep_house(turn):
    with tool_call(_random.choice(_HOUSEKEEPING), {"turn": turn}) as call:
        call["result"] = _random.choice(_OUTCOMES)


def chores(steps=200):
    """At least this many steps."""
    if os.environ.get("NO_CHORES"):
        return
    for turn in itertools.islice(_turns, -(-steps // 6)):
        _measure(turn)
        _look_up(turn)
        _random.choices([_retry, _summarise, _keep_house], [10, 10, 1])[0](turn)


@contextlib.contextmanager
def amid_chores():
    """For a program that fails at once: the later chores run while its exception is on its way up."""
    chores()
    try:
        yield
    finally:
        chores()
