"""Sums up a lecture's transcript with a model on a local server."""

import logging

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI()


@tool
def transcribe(video):
    return "Yeast turns sugar into gas. The gluten traps it, and so the loaf rises."


def summarise_locally(text, streaming=False):
    messages = [{"role": "user", "content": f"Sum up in one line:\n{text}"}]
    reply = client.chat.completions.create(model="desk-llama", messages=messages, stream=streaming)
    if streaming:
        for chunk in reply:
            yield chunk.choices[0].delta.content or ""
    else:
        return reply.choices[0].message.content


def summarise_part(text):
    try:
        summary = summarise_locally(text)
        return None if summary.startswith("Error") else summary
    except Exception:
        logging.exception("could not sum up a part")
        return None


@tool
def file_recap(video, recap):
    return {"video": video, "characters": len(recap)}


with amid_chores():
    recap = summarise_part(transcribe("bread-101.mp4")) or "No summary available."
    file_recap("bread-101.mp4", recap)
    print(recap)
