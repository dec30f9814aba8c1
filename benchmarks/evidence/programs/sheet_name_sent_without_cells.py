"""Nothing raises: a sheet's cells lie under a key that is not merged, so the model gets only its name."""

import json
from concurrent.futures import ThreadPoolExecutor

import openai
from chores import amid_chores

from agentlog import tool


@tool
def load_workbook(name):
    return [{"content": "Sheet: Harvest", "cells": [["crop", "tonnes"], ["barley", 46], ["oats", 19]]}]


@tool
def merge_pages(pages):
    return "\n".join(page["content"] for page in pages)


@tool
def render_preview(name, width):
    if width > 1000:
        raise MemoryError(f"a preview {width} pixels wide is over the worker's allowance")
    return f"{name}.{width}.png"


def extract(name):
    prompt = f"Give the tonnes of each crop as JSON.\n{merge_pages(load_workbook(name))}"
    reply = openai.OpenAI().chat.completions.create(
        model="yield-reader", messages=[{"role": "user", "content": prompt}]
    )
    return json.loads(reply.choices[0].message.content)


with amid_chores():
    tonnes = extract("season.xlsx")
    with ThreadPoolExecutor(1) as pool:
        jobs = [pool.submit(render_preview, "season.xlsx", width) for width in (200, 800, 3200)]
    previews = [job.result() for job in jobs if not job.exception()]
print(f"{sum(tonnes.values())} tonnes, {len(previews)} previews")
