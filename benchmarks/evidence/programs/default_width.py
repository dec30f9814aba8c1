"""A vector store is made with its default width, and the embedder that is configured has another."""

import numpy as np
import openai
from chores import chores


class Store:
    def __init__(self, width=1536):
        self.vectors = np.zeros((0, width))

    def search(self, vector):
        return np.dot(self.vectors, np.array(vector))


def main():
    store = Store()
    chores()
    response = openai.OpenAI().embeddings.create(model="local-embed", input="Loves science fiction")
    chores()
    print(store.search(response.data[0].embedding))


main()
