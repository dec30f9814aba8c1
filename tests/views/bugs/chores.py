"""Unrelated work for the buggy programs to do around their cause, full of values that could mislead."""

import random

from agentlog import llm_call, tool

_random = random.Random(7)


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


def ask(prompt, reply, model="small-model"):
    with llm_call(model, prompt) as call:
        call.update(response=reply, tokens_in=len(prompt) // 4, tokens_out=len(reply) // 4)
    return reply


def chores(rounds=50):
    for turn in range(rounds):
        record_metric("depth", queue_depth(f"shard-{turn}"))
        is_healthy(f"node-{turn}.internal")
        read_sensor(f"probe-{turn}")
        if turn % 10 == 0:
            ask(f"Summarise shift {turn}.", f"Shift {turn} was quiet: 3 alerts, 12 tickets and no outage.")
