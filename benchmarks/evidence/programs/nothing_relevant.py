"""Small talk makes a reranking model answer in prose, so no document is left to answer from."""

from chores import chores
from llama_index.core.postprocessor import LLMRerank
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.llms.openai import OpenAI


def main():
    texts = ["The pool opens at seven.", "Breakfast ends at ten."]
    nodes = [NodeWithScore(node=TextNode(text=text), score=0.5) for text in texts]
    reranker = LLMRerank(llm=OpenAI(model="gpt-4o-mini"), top_n=2)
    chores()
    ranked = [
        reranker.postprocess_nodes(nodes, query_str=said)
        for said in ("When is breakfast?", "Lovely, thanks!")
    ]
    chores()
    for sources in ranked:
        print(sources[0].text)


main()
