"""A reranking model rightly finds no passage of use and writes None for its number, which is not parsed."""

import functools
import logging

from chores import amid_chores
from llama_index.core.indices.utils import default_parse_choice_select_answer_fn
from llama_index.core.postprocessor import LLMRerank
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.llms.openai import OpenAI

from agentlog import tool

LEAFLETS = {
    "tyres.txt": b"Pump road tyres to six bar.",
    "logo.png": b"\x89PNG\r\n",
    "chain.txt": b"Oil the chain after every wet ride.",
}


@tool
def read_leaflet(name):
    return LEAFLETS[name].decode()


def passages():
    for name in LEAFLETS:
        try:
            yield NodeWithScore(node=TextNode(text=read_leaflet(name)))
        except UnicodeDecodeError:
            logging.debug("%s is not text", name)


def main():
    strict = functools.partial(default_parse_choice_select_answer_fn, raise_error=True)
    reranker = LLMRerank(llm=OpenAI(model="gpt-4o-mini"), parse_choice_select_answer_fn=strict)
    with amid_chores():
        best = reranker.postprocess_nodes(list(passages()), query_str="Who am I talking to?")
        print(best[0].text if best else "No leaflet covers that.")


main()
