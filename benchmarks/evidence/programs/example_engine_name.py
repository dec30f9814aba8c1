"""A model that splits a question names a source from its prompt's example, and no engine has that name."""

from chores import amid_chores
from llama_index.core import QueryBundle
from llama_index.core.query_engine import CustomQueryEngine
from llama_index.core.question_gen import LLMQuestionGenerator
from llama_index.core.tools import ToolMetadata
from llama_index.llms.openai import OpenAI


class Accounts(CustomQueryEngine):
    text: str

    def custom_query(self, query_str):
        return self.text


def main():
    engines = {"dairy": Accounts(text="Sales were 410."), "orchard": Accounts(text="Sales were 275.")}
    sources = [ToolMetadata(f"The accounts of the {name}", name) for name in engines]
    splitter = LLMQuestionGenerator.from_defaults(OpenAI(model="gpt-4o-mini"))
    with amid_chores():
        for part in splitter.generate(sources, QueryBundle("Which sold more, the dairy or the orchard?")):
            print(engines[part.tool_name].query(part.sub_question))


main()
