"""A data agent has a model write a metric's definition, and loads it into the metrics engine."""

import json

import openai
from chores import chores

from agentlog import tool

DIALECTS = ("ANSI_SQL", "POSTGRES", "SNOWFLAKE")


@tool
def data_source(name):
    return {"name": name, "kind": "sqlite", "table": "loans"}


@tool
def load_metric(metric):
    if metric["dialect"] not in DIALECTS:
        raise ValueError(f"the engine has no dialect {metric['dialect']}")
    return f"loaded {metric['name']}"


def author(wish, source):
    rules = f"Define metrics on {source['table']} as JSON. Set dialect to {source['kind'].upper()}."
    messages = [{"role": "system", "content": rules}, {"role": "user", "content": wish}]
    reply = openai.OpenAI().chat.completions.create(model="metric-author", messages=messages)
    return json.loads(reply.choices[0].message.content)


def main():
    chores()
    metric = author("The number of books on loan.", data_source("library"))
    chores()
    print(load_metric(metric))


main()
