"""A stream opens with a chunk of content filter results, which has no choices."""

import openai
from chores import amid_chores


def stream_reply(text):
    stream = openai.OpenAI().chat.completions.create(
        model="chat-deployment", messages=[{"role": "user", "content": text}], stream=True
    )
    words = []
    with stream:
        for chunk in stream:
            words.append(chunk.choices[0].delta.content or "")
    return "".join(words)


with amid_chores():
    print(stream_reply("Greet the new starter."))
