"""A console shows a tool's output as markup, and a path in brackets is taken for a closing tag."""

import json
import os

import openai
from chores import amid_chores
from rich.console import Console

from agentlog import tool


@tool
def terminal_width():
    with open(os.devnull) as piped:
        return os.get_terminal_size(piped.fileno()).columns


@tool
def typeset(score):
    return f"3 pages written [/scores/{score}.pdf]"


@tool
def show_output(text, width):
    Console(width=width).print(f"[dim]{text}[/dim]")


def work(request, width):
    reply = openai.OpenAI().chat.completions.create(
        model="copyist",
        messages=[{"role": "user", "content": request}],
        tools=[{"type": "function", "function": {"name": "typeset"}}],
    )
    for call in reply.choices[0].message.tool_calls:
        show_output(typeset(**json.loads(call.function.arguments)), width)


with amid_chores():
    try:
        width = terminal_width()
    except OSError:
        width = 80
    work("Typeset the evening anthem.", width)
