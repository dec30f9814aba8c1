"""A model answers in prose where a structured call was wanted, and LangChain's parser gives None."""

from chores import chores
from langchain_openai import ChatOpenAI
from pydantic import BaseModel


class Decision(BaseModel):
    rating: str
    thesis: str


def render(decision):
    return f"{decision.rating}: {decision.thesis}"


def main():
    manager = ChatOpenAI(model="fund-manager").with_structured_output(Decision, method="function_calling")
    chores()
    decisions = [manager.invoke(f"Rate {ticker}.") for ticker in ("ALDR", "BRCH", "CEDR")]
    chores()
    print([render(decision) for decision in decisions])


main()
