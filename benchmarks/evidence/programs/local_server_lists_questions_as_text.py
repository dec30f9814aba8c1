"""A local model answers a structured prediction with a numbered list, where a tool call was expected."""

from chores import amid_chores
from llama_index.core import PromptTemplate
from llama_index.core.program import FunctionCallingProgram
from llama_index.llms.openai import OpenAI
from pydantic import BaseModel

from agentlog import tool

CHAPTERS = {("signals", "en"): "A yellow signal warns that the next one is red."}


class Quiz(BaseModel):
    """Questions on a chapter."""

    questions: list[str]


@tool
def load_chapter(name, language):
    return CHAPTERS[name, language]


def main():
    program = FunctionCallingProgram.from_defaults(
        Quiz, prompt=PromptTemplate("Write two exam questions on: {text}"), llm=OpenAI(model="gpt-4o-mini")
    )
    with amid_chores():
        try:
            text = load_chapter("signals", "en-GB")
        except KeyError:
            text = load_chapter("signals", "en")
        print(program(text=text).questions)


main()
