"""A prompt is read anew for each form, and an edit that adds a JSON sample breaks its formatting."""

from pathlib import Path

import openai
from chores import amid_chores

from agentlog import tool

PROMPT = Path("claim_prompt.txt")


@tool
def save_prompt(text):
    PROMPT.write_text(text)


@tool
def load_prompt():
    return PROMPT.read_text()


@tool
def caller_account(claim):
    if claim == "CL-8":
        raise LookupError("the caller hung up before giving an account")
    return {"CL-7": "My bicycle went from the station.", "CL-9": "Hail broke the skylight."}[claim]


def fill(claim):
    try:
        account = caller_account(claim)
    except LookupError:
        return f"{claim}: ring back"
    messages = [{"role": "user", "content": load_prompt().format(box="item", account=account)}]
    reply = openai.OpenAI().chat.completions.create(model="claim-filler", messages=messages)
    return f"{claim}: {reply.choices[0].message.content}"


with amid_chores():
    save_prompt("Fill the box {box} from: {account}")
    print(fill("CL-7"))
    save_prompt('Fill the box {box} from: {account} Answer like {"entry": "kettle"}.')
    print(fill("CL-8"))
    print(fill("CL-9"))
