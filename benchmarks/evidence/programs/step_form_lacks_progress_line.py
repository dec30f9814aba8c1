"""A parser demands four labelled lines, and one reply without the least useful of them ends the chain."""

import re

from chores import amid_chores
from langchain.tools import tool
from langchain_core.output_parsers import BaseOutputParser
from langchain_openai import ChatOpenAI

FORM = "Reply with the lines Tool, Goal, Done so far and Input. Tools: read_page, finish."


class StepParser(BaseOutputParser):
    def parse(self, text):
        found = re.search(r"Tool: (.*)\nGoal: .*\nDone so far: .*\nInput: (.*)", text)
        if not found:
            raise ValueError("unreadable step")
        return found.groups()


@tool
def read_page(path: str) -> str:
    """Read a page of the site."""
    return "<ul><li>Soup<li>Pie</ol>"


def work(task):
    chain = ChatOpenAI(model="page-checker") | StepParser()
    notes = [FORM, task]
    for _ in range(5):
        name, given = chain.invoke("\n".join(notes))
        if name == "finish":
            return given
        notes.append(f"{given} holds: {read_page.invoke({'path': given})}")
    return "Out of steps."


def main():
    with amid_chores():
        print(work("Find the markup mistake in menu.html."))


main()
