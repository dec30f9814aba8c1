"""Nothing raises: a loader joins a table's cells with nothing between, and the model misreads a fee."""

import io
import logging
import zipfile
from xml.etree import ElementTree

import anthropic
from chores import amid_chores

from agentlog import tool

ROWS = [("Berth", "Nights", "Fee"), ("C4", "1", "35"), ("C5", "7", "90")]


def sample_document():
    rows = "".join("<tr>" + "".join(f"<tc>{cell}</tc>" for cell in row) + "</tr>" for row in ROWS)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("document.xml", f"<tbl>{rows}</tbl>")
    return file.getvalue()


FOLDER = {"~$moorings.docx": b"held by an editor", "moorings.docx": sample_document()}


@tool
def unpack_document(name):
    return zipfile.ZipFile(io.BytesIO(FOLDER[name])).read("document.xml").decode()


@tool
def plain_text(xml):
    return "".join(ElementTree.fromstring(xml).itertext())


with amid_chores():
    texts = []
    for name in FOLDER:
        try:
            texts.append(plain_text(unpack_document(name)))
        except zipfile.BadZipFile:
            logging.info("%s is not a document", name, exc_info=True)
    question = {"role": "user", "content": "What is the fee for berth C4?"}
    reply = anthropic.Anthropic().messages.create(
        model="harbour-office", system="\n".join(texts), messages=[question], max_tokens=60
    )
print(reply.content[0].text)
