"""A coding session in which the user changes the model."""

import openai
from chores import amid_chores, chores

client = openai.OpenAI()
parts = []


def ask_by_chat(model, text):
    parts.append(("user", text))
    messages = [{"role": kind, "content": said} for kind, said in parts if kind != "reasoning"]
    message = client.chat.completions.create(model=model, messages=messages).choices[0].message
    if thought := getattr(message, "reasoning_content", None):
        parts.append(("reasoning", thought))
    parts.append(("assistant", message.content))


def as_item(kind, text):
    if kind == "reasoning":
        return {"type": "reasoning", "content": [{"type": "reasoning_text", "text": text}]}
    return {"role": kind, "content": text}


def ask_by_responses(model, text):
    parts.append(("user", text))
    return client.responses.create(model=model, input=[as_item(*part) for part in parts]).output_text


chores()
ask_by_chat("flint-flash", "Why is the timetable import slow?")
with amid_chores():
    print(ask_by_responses("spark-pro", "How would you mend it?"))
