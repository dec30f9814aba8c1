"""A catalogue gives an unknown model a small default window, so the room left for the reply is below zero."""

import openai
from chores import chores

from agentlog import tool

MODEL = "scribe-2031-02"
WINDOWS = {"scribe": 128_000, "scribe-mini": 32_000}


@tool
def model_limits(model):
    return {"model": model, "window": WINDOWS.get(model, 4096), "listed": model in WINDOWS}


@tool
def read_transcript(hearing):
    return "\n".join(f"Speaker {turn % 3}: I have a remark on item {turn}." for turn in range(520))


@tool
def measure_prompt(text):
    return len(text) // 4


def summarise(hearing, window):
    prompt = f"Sum up this hearing.\n{read_transcript(hearing)}"
    reply = openai.OpenAI().chat.completions.create(
        model=MODEL,
        messages=[{"role": "user", "content": prompt}],
        max_completion_tokens=min(800, window - measure_prompt(prompt)),
    )
    return reply.choices[0].message.content


chores()
window = model_limits(MODEL)["window"]
chores()
print(summarise("zoning-board", window))
