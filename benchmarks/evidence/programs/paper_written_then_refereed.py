"""A research pipeline drafts a paper with the chosen backend and then has it refereed."""

import openai
from chores import chores

BACKEND = "heron-chat"
client = openai.OpenAI(max_retries=0)


def complete(prompt, model="stock-mini"):
    for _ in range(2):
        try:
            reply = client.chat.completions.create(
                model=model, messages=[{"role": "user", "content": prompt}]
            )
        except openai.APIError:
            continue
        return reply.choices[0].message.content
    raise TimeoutError("out of attempts: timed out")


def draft(topic):
    return complete(f"Write a short paper on {topic}.", model=BACKEND)


def referee(paper):
    return complete(f"Score this paper out of ten.\n{paper}")


def main():
    chores()
    paper = draft("moss on north walls")
    try:
        print(referee(paper))
    finally:
        chores()


main()
