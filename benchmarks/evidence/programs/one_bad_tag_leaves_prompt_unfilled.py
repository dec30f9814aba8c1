"""One bad tag stops a prompt's template from rendering, so the raw template is used and reaches a member."""

import logging

import anthropic
import jinja2
from chores import amid_chores

from agentlog import tool

PROMPT = "Remind {{ member }} that the fee of {{ fee }} is due. Never show {{ account.* }} fields."


@tool
def render_prompt(template, values):
    return jinja2.Template(template).render(values)


@tool
def send_text(member, body):
    return body


def system_prompt(values):
    try:
        return render_prompt(PROMPT, values)
    except jinja2.TemplateError:
        logging.warning("using the prompt as it is", exc_info=True)
        return PROMPT


def write(system):
    client = anthropic.Anthropic(max_retries=0)
    request = {"model": "club-writer", "max_tokens": 100, "system": system}
    messages = [{"role": "user", "content": "Write the text message."}]
    try:
        reply = client.messages.create(**request, messages=messages)
    except anthropic.RateLimitError:
        reply = client.messages.create(**request, messages=messages)
    return reply.content[0].text


with amid_chores():
    print(send_text("Crew 14", write(system_prompt({"member": "Crew 14", "fee": "35 pounds"}))))
