"""A setting of zero, read at the start, is divided by at the end."""

from chores import chores

from agentlog import tool


@tool
def load_settings(profile):
    return {"workers": 4, "batch_size": 0, "region": "eu-west"}


class Loader:
    def __init__(self, settings):
        self.batch_size = settings["batch_size"]

    def batches(self, count):
        return count // self.batch_size


def main():
    chores()
    loader = Loader(load_settings("nightly"))
    chores(400)
    print(loader.batches(250))


main()
