"""One paper quotes a tokenizer's special token, which the tokenizer refuses to count."""

import tiktoken
from chores import chores

from agentlog import tool

ENCODING = tiktoken.Encoding(
    "bytes",
    pat_str=r"\S+|\s+",
    mergeable_ranks={bytes([byte]): byte for byte in range(256)},
    special_tokens={"<|endoftext|>": 256},
)


@tool
def full_text(paper):
    middle = "Documents are joined by <|endoftext|> in training. " if paper == "paper-09" else ""
    return (
        f"Abstract of {paper}. "
        + "We study language models at scale. " * 30
        + middle
        + "Results follow. " * 30
    )


def truncated(text):
    return ENCODING.decode(ENCODING.encode(text)[:800])


def main():
    chores()
    texts = [full_text(f"paper-{number:02}") for number in range(14)]
    chores()
    print(len([truncated(text) for text in texts]))


main()
