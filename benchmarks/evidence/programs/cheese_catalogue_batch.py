"""Fills in each product's country through a batch of model requests."""

import openai
from chores import amid_chores

from agentlog import tool

PAGE = 2
client = openai.OpenAI()


@tool
def load_products():
    return ["Gouda", "Manchego", "Comte"]


@tool
def run_batch(lines):
    results = []
    for line in lines:
        reply = client.chat.completions.create(**line["body"])
        results.append({"custom_id": line["custom_id"], "text": reply.choices[0].message.content})
    return results


@tool
def save_countries(rows):
    return len(rows)


def lines_for(products):
    for place, product in enumerate(products):
        messages = [{"role": "user", "content": f"Which country is {product} from?"}]
        yield {"custom_id": f"row-{place}", "body": {"model": "enricher", "messages": messages}}


def enrich(products):
    pages = [products[start : start + PAGE] for start in range(0, len(products), PAGE)]
    lines = [line for page in pages for line in lines_for(page)]
    answers = {result["custom_id"]: result["text"] for result in run_batch(lines)}
    return {product: answers[line["custom_id"]] for product, line in zip(products, lines, strict=True)}


with amid_chores():
    rows = enrich(load_products())
    save_countries(rows)
    print(rows["Gouda"])
