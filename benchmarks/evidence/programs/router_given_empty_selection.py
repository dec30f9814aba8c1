"""A router's model picks none of the engines, and answers with an empty list in a fence."""

from chores import amid_chores
from llama_index.core.output_parsers.selection import SelectionOutputParser
from llama_index.core.query_engine import CustomQueryEngine, RouterQueryEngine
from llama_index.core.selectors import LLMSingleSelector
from llama_index.core.tools import QueryEngineTool
from llama_index.llms.openai import OpenAI


class Lease(CustomQueryEngine):
    text: str

    def custom_query(self, query_str):
        return self.text


class ChoiceParser(SelectionOutputParser):
    def parse(self, output):
        choices = super().parse(output)
        if not choices.parsed_output:
            raise ValueError(f"the reply could not be read as JSON: {output!r}")
        return choices


def main():
    tools = [
        QueryEngineTool.from_defaults(Lease(text="A flat, let for a year."), description="Sums the lease up"),
        QueryEngineTool.from_defaults(Lease(text="Clause 9: no pets."), description="Finds one clause"),
    ]
    llm = OpenAI(model="gpt-4o-mini")
    router = RouterQueryEngine(
        LLMSingleSelector.from_defaults(llm, output_parser=ChoiceParser()), tools, llm=llm
    )
    with amid_chores():
        print(router.query("May I keep a ferret?"))


main()
