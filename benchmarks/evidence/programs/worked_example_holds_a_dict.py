"""Worked examples are joined into a template before it is filled, and one of them holds a dictionary."""

import openai
from chores import amid_chores

from agentlog import tool

EXAMPLES = [
    ("show the newest sightings", "sightings.sort('seen').head()"),
    ("rename the gull codes", "sightings.recode({'HG': 'herring gull'})"),
    ("count the waders", "sightings.where(group='wader').count()"),
]


@tool
def similar_examples(request):
    return [example for example in EXAMPLES if example[0].split()[0] == request.split()[0]]


def write_query(request):
    shots = [f"Request: {asked}\nQuery: {query}" for asked, query in similar_examples(request)]
    template = "\n\n".join(["Write one query.", *shots, "Request: {request}\nQuery:"])
    messages = [{"role": "user", "content": template.format(request=request)}]
    reply = openai.OpenAI().chat.completions.create(model="bird-queries", messages=messages)
    return reply.choices[0].message.content


with amid_chores():
    for request in ("count the ducks", "rename the tern codes"):
        print(write_query(request))
