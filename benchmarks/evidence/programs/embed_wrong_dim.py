"""One embedding has the wrong length."""

import numpy as np

from agentlog import tool


@tool
def embed(t):
    return [0.1 * len(t), 0.37] if t == "gamma" else [0.1 * len(t), 0.21, 0.33, 0.47]


@tool
def stopwords(t):
    return []


vs = [embed(t) for t in ["alpha", "be", "gamma", "deltas", "epsilon", "z"]]
stopwords("en")
print(np.array(vs).mean(0))
