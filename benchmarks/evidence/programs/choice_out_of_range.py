"""A routing model picks the third of two engines."""

from chores import chores
from llama_index.core.selectors import LLMSingleSelector
from llama_index.llms.openai import OpenAI

ENGINES = ["Summaries of whole contracts", "Exact clauses of contracts"]


def main():
    selector = LLMSingleSelector.from_defaults(llm=OpenAI(model="gpt-4o-mini"))
    chores()
    choices = [selector.select(ENGINES, query) for query in ("Sum up the lease.", "Who signed the lease?")]
    chores()
    print([ENGINES[choice.ind] for choice in choices])


main()
