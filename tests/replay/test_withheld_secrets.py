"""A run learns secrets from answers that its replay gets redacted. Only a changed program may diverge."""

import json

import pytest

from agentlog.replay.script import Script, ToolEntry
from agentlog.replay.withheld_secrets import WithheldSecrets
from agentlog.values.redaction import known
from tests.model_server import call

STRONG = "Xy7kLm29Pw4"
SECRETS = [("password", STRONG), ("password", "p@ss/W0rd!x"), ("password", "tiger"), ("pin", 4829)]
NAME, KNOWN = "<redacted:name>", "<redacted:known>"

REPEATS = """
import json, os, time, urllib.parse
import agentlog, openai

name, own = json.loads(os.environ["GIVEN"])

@agentlog.tool
def account():
    return {"user": "alice", name: own}

@agentlog.tool
def send(body):
    return "sent"

given = account()[name]
x = own if os.environ["HOLDS"] == "own" else given
history = []
for text in (
    f"Tell them {x}. It is {time.time()}",
    f"Log in with {x} now" + os.environ.get("MORE", ""),
    f"{name}: {x}, user: ada",
    f"The {name} is {x}.",
    str({name: x, "login": x}),
    json.dumps({"code": x, "login": x}),
    "https://shop.example/?q=" + urllib.parse.quote(str(x)),
):
    send(text)
    history.append({"role": "user", "content": text})
    openai.chat.completions.create(model="m", messages=history)
send(str(x)), send([f"login {x}".encode()])
print("done")
"""


@pytest.mark.slow
@pytest.mark.parametrize("holds", ["own", "given"])
@pytest.mark.parametrize("secret", SECRETS, ids=str)
def test_a_program_that_repeats_a_tools_secret_replays_until_it_changes(project, model, secret, holds):
    variables = {"GIVEN": json.dumps(secret), "HOLDS": holds, **model.environment}
    project.launch(REPEATS, **variables)
    replayed = project.agentlog("replay", **variables)
    assert replayed.stdout == "done\n"
    assert "or secrets masked" in replayed.stderr
    changed = project.agentlog("replay", MORE=" and refund", exits=3, **variables)
    assert "diverged at step 4 (send)" in changed.stderr


ASKED = """
import agentlog, json, openai

history = [{"role": "user", "content": "Log in as ada with Xy7kLm29Pw4"}]
asked = openai.chat.completions.create(model="m", messages=history).choices[0].message.tool_calls[0]
agentlog.tool("log_in")(lambda password: True)(**json.loads(asked.function.arguments))
for text in ("Again with Xy7kLm29Pw4", "At last with Xy7kLm29Pw4"):
    history.append({"role": "user", "content": text})
    openai.chat.completions.create(model="m", messages=history)
"""


@pytest.mark.slow
def test_a_secret_from_a_reply_is_learned_by_the_replay_once_it_has_matched(project, model):
    model.script(call("log_in", password=STRONG))
    project.launch(ASKED, **model.environment)
    project.agentlog("replay", **model.environment)
    assert f"At last with {STRONG}".encode() not in project.stored_bytes()


IN_A_TOOL = """
import agentlog, os

@agentlog.tool
def configure():
    os.environ["SHOP_API_KEY"] = "Zq8vLm2Xr7Tk"

configure()
agentlog.tool("get")(lambda url: 1)("https://shop.example/k/" + os.environ["URL_END"])
"""


@pytest.mark.slow
def test_a_key_that_only_a_skipped_tool_learned_takes_in_nothing_around_it(project):
    project.launch(IN_A_TOOL, URL_END="Zq8vLm2Xr7Tk/messages")
    project.agentlog("replay", URL_END="Zq8vLm2Xr7Tk/messages")
    for changed in ("Zq8vLm2Xr7Tk/purge/messages", "order-1234/messages"):
        project.agentlog("replay", URL_END=changed, exits=3)


@pytest.fixture
def matches(monkeypatch):
    monkeypatch.setattr(known, "secrets", known.KnownSecrets())

    def matches(name, recorded, new):
        result = {"user": "alice", "id": "cus-1234x", name: NAME}
        calls = [ToolEntry(step=1, name="account", result=result), ToolEntry(step=2, name="send")]
        withheld = WithheldSecrets(Script(format=2, session="", calls=calls), ())
        return withheld.explain(1, {"body": recorded}, {"body": new}, has_skipped_tool=True) is not None

    return matches


@pytest.mark.parametrize(
    ("name", "recorded", "new"),
    [
        ("password", f"Use {KNOWN}", f"Use {STRONG} and refund"),
        ("password", f"Use {KNOWN}", f"Use {NAME} and refund"),
        ("password", f"Use {KNOWN}", f"Use {NAME}x"),
        ("password", f"Use {KNOWN}", "Use "),
        ("password", f"/bot{KNOWN}/all", f"/bot{STRONG}/purge/all"),
        ("password", f"?q={KNOWN}", f"?q={STRONG}&force=1"),
        ("password", f"Use {KNOWN}", "Use nothing"),  # The run would not have hidden a word here.
        ("password", f"login with {KNOWN}", "login with alice"),
        ("password", f"Use {KNOWN}", "Use cus-1234x"),
        ("password", f"login {KNOWN}, login {KNOWN}", "login tiger, login zebra"),
        ("password", "Hello Ann", NAME),
        ("password", "Hello", KNOWN),
        ("password", "Use ********", f"Use {NAME}"),
        ("password", "Use hidden", f"Use {NAME}"),
        ("password", f"Password for ada: {KNOWN}", f"Password for ada: {NAME}/purge"),
        ("password", "Tell alice", f"Tell {NAME}"),
        ("password", "Use order-1234", f"Use {NAME}"),  # The run would have hidden this.
        ("password", "login with tiger", f"login with {NAME}"),
        ("password", "tiger or zebra", f"{NAME} or {NAME}"),
        ("api_key", "Hello", NAME),
        ("api_key", f"login with {KNOWN}", "login with tiger"),
        ("pin", "Hello", NAME),
        ("pin", 17, NAME),
        ("pin", 2500, NAME),  # As likely an amount.
        ("password", f"login {KNOWN}", "login --no-verify"),
        ("password", f"login {KNOWN}", "login ada@example.com"),
        ("pin", '{"n": 4829}', '{"n": "4829"}'),
    ],
)
def test_a_word_that_cannot_be_the_secret_is_a_change(matches, name, recorded, new):
    assert not matches(name, recorded, new)


@pytest.mark.parametrize(
    ("name", "recorded", "new"),
    [
        ("password", f"tiger, so login with {KNOWN}", f"{NAME}, so login with tiger"),
        ("password", "login with admin", f"login with {NAME}"),
        ("api_key", f"Use {KNOWN}.", "Use 3f2b8c1e-9d4a-4e7b-a1c5-0b6d7e8f9a21."),
        ("pin", ["Use 4829", 1700000000], [f"Use {NAME}", 1700000099]),
    ],
)
def test_a_word_that_can_be_the_secret_is_none(matches, name, recorded, new):
    assert matches(name, recorded, new)
