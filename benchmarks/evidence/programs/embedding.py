"""One text is embedded by a fallback model of another width; NumPy raises much later."""

import numpy as np
from chores import chores

from agentlog import tool


@tool
def embed(text):
    width = 768 if text.isascii() else 384
    return np.random.default_rng(len(text)).random(width, dtype="float32")


def build_index(texts):
    vectors = [embed(text) for text in texts]
    chores()
    return np.stack(vectors)


chores()
print(build_index([f"document {n}" if n != 17 else "résumé" for n in range(30)]).shape)
