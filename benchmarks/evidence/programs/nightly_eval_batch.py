"""Waits for an evaluation batch and counts its answers."""

import json
import time

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI(max_retries=0)


@tool
def poll_batch(batch_id):
    batch = client.batches.retrieve(batch_id)
    return batch.to_dict()


@tool
def download(file_id):
    return [json.loads(line) for line in client.files.content(file_id).text.splitlines()]


@tool
def set_run_status(run, status):
    return {"run": run, "status": status}


def wait_for(batch_id):
    for _ in range(10):
        try:
            batch = poll_batch(batch_id)
        except openai.RateLimitError:
            time.sleep(0.01)
            continue
        if batch["status"] not in ("validating", "in_progress", "finalizing"):
            return batch
    raise TimeoutError(batch_id)


with amid_chores():
    batch = wait_for("batch_q7")
    set_run_status("faq-check", batch["status"])
    if batch["status"] == "completed":
        print(len(download(batch["output_file_id"])), "answers to score")
