"""When the web search fails, the fallback to plain chat names its token limit in a way the model refuses."""

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI(max_retries=0)


@tool
def read_abstract(paper):
    return "Lichens on gravestones as a record of sulphur in the air."


def with_search(prompt):
    tools = [{"type": "web_search"}]
    return client.responses.create(model="expert-searcher", input=prompt, tools=tools).output_text


def without_search(prompt):
    messages = [{"role": "user", "content": prompt}]
    reply = client.chat.completions.create(model="expert-finder", messages=messages, max_tokens=750)
    return reply.choices[0].message.content


def find_experts(paper):
    prompt = f"Who could review this? {read_abstract(paper)}"
    try:
        return with_search(prompt)
    except openai.APIError:
        pass
    return without_search(prompt)


with amid_chores():
    print(find_experts("paper-7714"))
