"""An ingestion pipeline drops a changed page before it embeds the new text, and the embedding then fails."""

import contextlib
import logging

from chores import chores
from llama_index.core import Document, MockEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.schema import NodeRelationship, TransformComponent
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import SimpleVectorStore

from agentlog import tool

store = SimpleVectorStore()
encoder = {"up": True}


@tool
def encode_page(text):
    if not encoder["up"]:
        raise ConnectionResetError("the encoder dropped the connection")
    return MockEmbedding(embed_dim=3).get_text_embedding(text)


class Encode(TransformComponent):
    def __call__(self, nodes, **kwargs):
        for node in nodes:
            node.embedding = encode_page(node.text)
        return nodes


@tool
def restore_pipeline(pipeline_folder):
    pipeline.load(pipeline_folder)


@tool
def indexed_pages():
    return sorted(store.data.embedding_dict)


def sync(pages):
    documents = [Document(id_=name, text=text) for name, text in pages.items()]
    for document in documents:
        document.relationships[NodeRelationship.SOURCE] = document.as_related_node_info()
    try:
        pipeline.run(documents=documents)
    except ConnectionError:
        logging.exception("sync failed; the last good index stays in use")


pipeline = IngestionPipeline(transformations=[Encode()], docstore=SimpleDocumentStore(), vector_store=store)
with contextlib.suppress(FileNotFoundError):  # A first start has nothing saved.
    restore_pipeline("saved_pipeline")
sync({"kiln-safety": "Open the kiln below 100 C.", "glazes": "Sieve each glaze twice."})
indexed_pages()
chores()
encoder["up"] = False
sync({"kiln-safety": "Open the kiln below 80 C.", "glazes": "Sieve each glaze twice."})
chores()
print(", ".join(indexed_pages()))
