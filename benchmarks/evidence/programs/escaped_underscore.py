"""A model escapes an underscore as Markdown does, which is no escape in JSON."""

from chores import amid_chores
from langchain_core.output_parsers import JsonOutputParser
from langchain_openai import ChatOpenAI

from agentlog import tool


@tool
def perform(action, args):
    return f"{action} done"


def main():
    chain = ChatOpenAI(model="dev-agent") | JsonOutputParser()
    with amid_chores():
        observation = "Run the greeting script."
        for _ in range(3):
            step = chain.invoke(f"Give the next action as JSON. {observation}")
            observation = perform(step["action"], step["args"])


main()
