"""A reranking model adds a sentence with a comma to its list, and the parser takes it for one more entry."""

from chores import amid_chores
from llama_index.core.postprocessor import LLMRerank
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.llms.openai import OpenAI

CLAUSES = ["Rent is due monthly.", "Pets need written consent.", "Cats are free of charge."]


def read_ranking(answer, count):
    entries = [line.split(",") for line in answer.splitlines() if line.count(",") == 1]
    numbers = [int(first.split(":")[1]) for first, _ in entries]
    return numbers, [float(second.split(":")[1]) for _, second in entries]


def main():
    reranker = LLMRerank(OpenAI(model="gpt-4o-mini"), parse_choice_select_answer_fn=read_ranking, top_n=1)
    clauses = [NodeWithScore(node=TextNode(text=clause)) for clause in CLAUSES]
    with amid_chores():
        print(reranker.postprocess_nodes(clauses, query_str="May I keep a dog?")[0].text)


main()
