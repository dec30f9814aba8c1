"""Two characters talk through a message hub, on a locally served model."""

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI()
hub = []


@tool
def publish(speaker, text):
    hub.append({"role": "user", "content": text, "spoken_by": speaker, "heard_by": ["everyone"]})


@tool
def unread(listener):
    return [message for message in hub if message["spoken_by"] != listener]


def speak(character, persona):
    messages = [{"role": "system", "content": persona}, *unread(character)]
    text = client.chat.completions.create(model="stage-7b", messages=messages).choices[0].message.content
    publish(character, text)
    return text


with amid_chores():
    speak("innkeeper", "You keep an inn. Greet the guest.")
    print(speak("pedlar", "You sell ribbons. Answer briefly."))
