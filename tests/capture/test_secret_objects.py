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
        "passwords = Store()\npasswords.measure()",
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


@pytest.mark.parametrize("holder", ["auth", "credentials", "secrets"])
def test_a_harmless_text_that_a_secret_object_also_holds_is_shown(project, holder):
    program = f"""
        from types import SimpleNamespace

        def call(model):
            raise LookupError(f"no model {{model}}")

        {holder} = SimpleNamespace(model="-".join(["gpt", "4o", "mini"]))
        call({holder}.model)
    """
    project.launch(program, exits=1)
    line = project.lines("error")[0]
    assert (line["err_msg"], line["locals"]["model"]["v"]) == ("no model gpt-4o-mini", "gpt-4o-mini")


def test_a_list_that_a_service_named_auth_also_holds_is_shown(project):
    program = """
        from types import SimpleNamespace

        users = [{"name": "Ada", "plan": 2}]
        auth = SimpleNamespace(users=users)
        users[0]["rate"]
    """
    project.launch(program, exits=1)
    assert project.lines("error")[0]["locals"]["users[0]"]["v"] == {"name": "Ada", "plan": 2}


def test_a_hidden_table_is_not_shown_as_empty(project):
    project.launch(
        PRELUDE + "import string\napi_keys = load()\nstring.Template('$x').substitute(api_keys)", exits=1
    )
    assert "raised_locals" not in project.lines("error")[0]
