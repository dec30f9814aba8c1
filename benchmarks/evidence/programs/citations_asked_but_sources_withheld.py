"""Nothing raises: the prompt asks for sources, but is given the passages' text without their addresses."""

from chores import chores
from llama_index.core import PromptTemplate
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.llms.openai import OpenAI

PROMPT = PromptTemplate("Answer from the notes and give the source's address.\n{notes}\nQuestion: {question}")
NOTES = {
    "course.example/rocks/basalt": "Basalt forms when lava cools quickly.",
    "course.example/rocks/chalk": "Chalk is made of tiny shells.",
}


class CourseNotes(BaseRetriever):
    def _retrieve(self, query_bundle):
        return [
            NodeWithScore(node=TextNode(text=text, metadata={"url": url}), score=0.83)
            for url, text in NOTES.items()
            if text.split()[0].lower() in query_bundle.query_str
        ]


def augment(question, passages):
    return PROMPT.format(notes="\n".join(each.get_content() for each in passages), question=question)


def main():
    question = "How does basalt form?"
    chores()
    passages = CourseNotes().retrieve(question)
    answer = OpenAI(model="gpt-4o-mini").complete(augment(question, passages))
    chores()
    print(answer)


main()
