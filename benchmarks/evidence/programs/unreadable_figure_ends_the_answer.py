"""Every stage of a search bears a model's error but the last, where a figure that is no image is refused."""

import base64

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI(max_retries=0)
SECTIONS = {"bleeding the radiator": "valve.png"}


@tool
def find_section(query):
    title = next(title for title in SECTIONS if "radiator" in query)
    return {"title": title, "figure": SECTIONS[title]}


@tool
def load_figure(name):
    return {"name": name, "data": "<svg><circle r='4'/></svg>"}


def ask(model, content):
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": content}])
    return reply.choices[0].message.content


def answer(question):
    try:
        query = ask("query-polisher", f"Shorten: {question}")
    except openai.APIError:
        query = question
    section = find_section(query)
    encoded = base64.b64encode(load_figure(section["figure"])["data"].encode()).decode()
    figure = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded}"}}
    return ask("manual-vision", [{"type": "text", "text": f"{section['title']}: {question}"}, figure])


with amid_chores():
    print(answer("Which way does the radiator key turn?"))
