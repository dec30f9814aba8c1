"""A garage's filing system suggests a tag for a new paper from the ones most like it."""

from chores import amid_chores, chores
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.schema import TextNode
from llama_index.llms.openai import OpenAI

from agentlog import tool

PAPERS = {
    "paper-311": ("Tyre wholesaler, invoice for March.", [1.0, 0.9]),
    "paper-312": ("Tyre wholesaler, invoice for March, second scan.", [1.0, 1.0]),
    "paper-340": ("Notice of the ramp's safety test.", [1.0, 0.1]),
}
index = VectorStoreIndex(
    [TextNode(id_=name, text=text, embedding=vector) for name, (text, vector) in PAPERS.items()],
    embed_model=MockEmbedding(embed_dim=2),
)


@tool
def empty_trash(papers):
    for paper in papers:
        index.docstore.delete_document(paper)
    return {"removed": papers}


@tool
def read_scan(file, dpi):
    if dpi < 300:
        raise ValueError(f"{file} is not legible at {dpi} dpi")
    return "Tyre wholesaler, invoice for April."


def text_of(file):
    try:
        return read_scan(file, 150)
    except ValueError:
        return read_scan(file, 300)


def suggest_tag(text):
    alike = [each.text for each in index.as_retriever(similarity_top_k=2).retrieve(text)]
    return OpenAI(model="gpt-4o-mini").complete(f"Like papers: {alike}. One tag for: {text}").text


def main():
    chores()
    empty_trash(["paper-312"])
    with amid_chores():
        print(suggest_tag(text_of("inbox/0419.tif")))


main()
