"""Nothing raises: a model counts its choices from zero, and the question goes to the last engine."""

from chores import chores
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import CustomQueryEngine, RouterQueryEngine
from llama_index.core.selectors import LLMSingleSelector
from llama_index.core.tools import QueryEngineTool
from llama_index.llms.openai import OpenAI

HOURS = {"pool": "Open from 06:30.", "sauna": "Open from 11:00.", "climbing wall": "Open from 14:45."}


class Hours(CustomQueryEngine):
    place: str

    def custom_query(self, query_str):
        return HOURS[self.place]


def main():
    tools = [QueryEngineTool.from_defaults(Hours(place=place), description=place) for place in HOURS]
    selector = LLMSingleSelector.from_defaults(OpenAI(model="gpt-4o-mini"))
    router = RouterQueryEngine(selector, tools, llm=MockLLM())
    chores()
    answer = router.query("When does the pool open?")
    chores()
    print(answer)


main()
