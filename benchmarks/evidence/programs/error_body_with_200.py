"""A provider reports its failure in the body of a 200, and the pipeline reads choices that are not there."""

import openai
from chores import amid_chores


def complete(client, prompt):
    reply = client.chat.completions.create(
        model="paper-writer", messages=[{"role": "user", "content": prompt}]
    )
    return reply.choices[0].message.content


def write_paper(topic):
    client = openai.OpenAI()
    text = topic
    for stage in ("State a hypothesis", "Design an experiment", "Write the abstract"):
        text = complete(client, f"{stage}, given: {text}")
    return text


with amid_chores():
    print(write_paper("moss on roof tiles"))
