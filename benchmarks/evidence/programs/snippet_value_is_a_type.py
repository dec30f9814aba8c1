"""A code tool returns a snippet's value, which is a class, and the next request cannot be serialised."""

from chores import amid_chores
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool

RAINFALL = {"march": 61, "april": 48, "may": 53}
agent = Agent(OpenAIChatModel("rain-analyst"))


@tool
def saved_answer(question):
    raise LookupError("this question has not been asked before")


@agent.tool_plain
def evaluate(expression: str) -> object:
    """Evaluate a Python expression over `rainfall`."""
    try:
        return eval(expression, {"__builtins__": {"type": type, "sum": sum}, "rainfall": RAINFALL})
    except NameError as error:
        raise ModelRetry(str(error)) from error


def main():
    question = "How much rain fell in spring?"
    with amid_chores():
        try:
            answer = saved_answer(question)
        except LookupError:
            answer = agent.run_sync(question).output
    print(answer)


main()
