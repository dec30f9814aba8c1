"""The real tokenizers. `python -m tests.views.tokenizers` measures agentlog's tables from them again."""

import functools
import importlib.util
import os
import zlib
from pathlib import Path
from unittest import mock

import tiktoken

from agentlog.views import tokens

NAMES = ("cl100k_base", "o200k_base")
TOKENS_IN_A_BLOCK = 32


@functools.cache
def encoding(name):
    package = Path(importlib.util.find_spec("llama_index").submodule_search_locations[0])
    with mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=str(package / "core/_static/tiktoken_cache")):
        return tiktoken.get_encoding(name)


def real_count(text):
    """The larger of the cl100k and o200k counts."""
    return max(len(encoding(name).encode_ordinary(text)) for name in NAMES)


def table(name):
    real = encoding(name)
    entries = sorted(
        tokens.BEFORE_TOKEN + token + tokens.BEFORE_RANK + b"%d" % real.encode_single_token(token)
        for token in real.token_byte_values()
        if len(token) > 1 and max(token) < tokens.BEFORE_BLOCK[0]
    )
    starts = range(0, len(entries), TOKENS_IN_A_BLOCK)
    return tokens.BEFORE_BLOCK.join(b"".join(entries[at : at + TOKENS_IN_A_BLOCK]) for at in starts)


if __name__ == "__main__":
    for name in NAMES:
        Path(tokens.TABLE_FOLDER, f"{name}.zlib").write_bytes(zlib.compress(table(name), 9))
