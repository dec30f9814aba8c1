"""An object under a secret name is hidden under its other names too."""

import pytest

PRELUDE = """
from collections import ChainMap, UserDict

def load():
    return {"acme": "".join(["plum", "horse"])}

def lookup(table, key):
    return table[key]

def measure(table):
    held = table["acme"]
    return len(held) / 0

class Store:
    def __init__(self):
        self.db = load()["acme"]
        self.passwords = UserDict(load())

    def measure(self):
        return len(self.db) / 0
"""


@pytest.mark.parametrize(
    "lines",
    [
        "passwords = load()\nlookup(passwords, 'initech')",
        "passwords = load()\nmeasure(passwords)",
        "passwords, key = load(), 'acme'\nlen(passwords[key]) / 0",
        "api_keys = UserDict(load())\napi_keys['initech']",
        "credentials = ChainMap(load())\ncredentials['initech']",
        "secrets = Store()\nsecrets.measure()",
        "Store.shared = Store()\ndel Store.shared.db\nStore.shared.passwords['initech']",
    ],
)
def test_its_values_are_not_stored(project, lines):
    project.launch(PRELUDE + lines, exits=1)
    assert "<redacted:" in str(project.lines("error"))
    assert b"plumhorse" not in project.stored_bytes()


def test_an_object_under_harmless_names_is_shown(project):
    project.launch(PRELUDE + "nicknames, password = load(), None\nmeasure(nicknames)", exits=1)
    assert project.lines("error")[0]["locals"]["held"]["v"] == "plumhorse"
