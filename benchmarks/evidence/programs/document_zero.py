"""Nothing raises: a reranking model counts from zero, and the last document is taken for the first."""

from chores import amid_chores
from llama_index.core.postprocessor import LLMRerank
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.llms.openai import OpenAI

from agentlog import tool


@tool
def show_answer(passage):
    return "shown"


def main():
    texts = ["Refunds take five days.", "Shipping is free over 50.", "Gift cards never expire."]
    nodes = [NodeWithScore(node=TextNode(text=text), score=0.5) for text in texts]
    reranker = LLMRerank(llm=OpenAI(model="gpt-4o-mini"), top_n=1)
    with amid_chores():
        for best in reranker.postprocess_nodes(nodes, query_str="How long do refunds take?"):
            show_answer(best.text)
            print(best.text)


main()
