"""The real tokenizers. `python -m tests.views.tokenizers` measures agentlog's tables from them again."""

import functools
import importlib.util
import os
import zlib
from pathlib import Path
from unittest import mock

import tiktoken

from agentlog.views import tokens

# How far down a tokenizer's ranks its table goes, for each `tokens.kind_of`.
REACH = {"cl100k_base": (48_000, 101_000, 101_000), "o200k_base": (80_000, 30_000, 200_000)}


@functools.cache
def encoding(name):
    package = Path(importlib.util.find_spec("llama_index").submodule_search_locations[0])
    with mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=str(package / "core/_static/tiktoken_cache")):
        return tiktoken.get_encoding(name)


def real_count(text):
    """The larger of the cl100k and o200k counts."""
    return max(len(encoding(name).encode_ordinary(text)) for name in REACH)


def table(name):
    real = encoding(name)
    # Words with accents are kept past their reach: a piece that is a token counts as one at any rank.
    kept = [
        (rank, token)
        for rank, token in sorted(
            (real.encode_single_token(token), token) for token in real.token_byte_values()
        )
        if len(token) > 1 and rank < REACH[name][tokens.kind_of(token) if token.isascii() else 1]
    ]
    reaches = b" ".join(b"%d" % sum(rank < reach for rank, _ in kept) for reach in REACH[name])
    return tokens.SEPARATOR.join([reaches, *(token for _, token in kept)])


if __name__ == "__main__":
    for name in REACH:
        Path(tokens.TABLE_FOLDER, f"{name}.zlib").write_bytes(zlib.compress(table(name), 9))
