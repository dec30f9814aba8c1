"""A matrix is stored the other way round, and a product of its scaled copy fails."""

import numpy as np
from chores import chores

from agentlog import tool


@tool
def load_weights(checkpoint):
    return np.ones((10, 64))


@tool
def load_batch(split):
    return np.full((32, 64), 255.0)


def predict(features, weights):
    return (features @ weights).argmax(axis=1)


def main():
    weights = load_weights("epoch-12.npz") * 0.5
    features = load_batch("validation") / 255
    chores()
    print(predict(features, weights).shape)


chores()
main()
