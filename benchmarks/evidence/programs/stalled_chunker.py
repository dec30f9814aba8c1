"""An embedder's largest input is as small as the overlap between chunks, so the splitter never moves on."""

from chores import chores

from agentlog import tool

OVERLAP = 128
MOST_CHUNKS = 5000


@tool
def describe_embedder(collection):
    return {"model": "mini-embed-l3", "dimensions": 384, "max_input": 128}


@tool
def read_manual(product):
    return " ".join(f"Step {number}: tighten bolt {number} by hand." for number in range(1, 61))


def split(words, size):
    chunks, start = [], 0
    while start < len(words):
        chunks.append(words[start : start + size])
        if len(chunks) > MOST_CHUNKS:
            raise ValueError("the document is too large to index")
        start += size - OVERLAP
    return chunks


def main():
    chores()
    size = min(512, describe_embedder("manuals")["max_input"])
    chores()
    print(len(split(read_manual("bunk-bed").split(), size)))


main()
