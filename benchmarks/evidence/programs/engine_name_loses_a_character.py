"""A question about two reports is split up and put to an engine for each."""

from chores import chores
from llama_index.core import get_response_synthesizer
from llama_index.core.query_engine import CustomQueryEngine, SubQuestionQueryEngine
from llama_index.core.question_gen import LLMQuestionGenerator
from llama_index.core.tools import QueryEngineTool
from llama_index.llms.openai import OpenAI

REPORTS = {"水稻产量报告": "Rice rose by 4%.", "冬小麦产量报告": "Wheat rose by 9%."}


class Report(CustomQueryEngine):
    text: str

    def custom_query(self, query_str):
        return self.text


def main():
    llm = OpenAI(model="gpt-4o-mini")
    tools = [QueryEngineTool.from_defaults(Report(text=text), name, name) for name, text in REPORTS.items()]
    splitter = LLMQuestionGenerator.from_defaults(llm)
    engine = SubQuestionQueryEngine(splitter, get_response_synthesizer(llm), tools, verbose=False)
    chores()
    answer = engine.query("Which did better, rice or wheat?")
    chores()
    print(answer)


main()
