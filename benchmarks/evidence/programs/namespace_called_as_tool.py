"""A model calls `functions`, the name of its tools' namespace, and no tool is called that."""

from chores import amid_chores
from llama_index.core.tools import FunctionTool
from llama_index.llms.openai import OpenAI


def composer_life(name: str) -> str:
    """Tell a composer's life."""
    return "Born in Hamburg, 1805."


def composer_works(name: str) -> str:
    """List a composer's works."""
    return "Das Jahr; a piano trio."


def tool_called(name, tools):
    for each in tools:
        if each.metadata.name == name:
            return each
    raise ValueError(f"there is no tool called {name}")


def main():
    llm = OpenAI(model="gpt-4o-mini")
    tools = [FunctionTool.from_defaults(function) for function in (composer_life, composer_works)]
    with amid_chores():
        reply = llm.chat_with_tools(tools, "What did Fanny Hensel write?")
        for wanted in llm.get_tool_calls_from_response(reply):
            print(tool_called(wanted.tool_name, tools).call(**wanted.tool_kwargs))


main()
