"""A stream breaks and is asked for again, and the caller joins the broken start to the whole second reply."""

import logging

import openai
from chores import amid_chores

from agentlog import tool


@tool
def show_on_board(platform, text):
    return text


def stream(prompt, attempts=3):
    client = openai.OpenAI(max_retries=0)
    messages = [{"role": "user", "content": prompt}]
    for attempt in range(attempts):
        try:
            for chunk in client.chat.completions.create(model="announcer", messages=messages, stream=True):
                if chunk.choices:
                    yield chunk.choices[0].delta.content or ""
            return
        except openai.APIError as error:
            logging.warning("attempt %d failed: %s", attempt + 1, error)


with amid_chores():
    notice = "".join(stream("Announce that the 17:05 to Whitby now leaves from platform 4."))
    print(show_on_board(2, notice))
