"""Runs planter.py, and gathers every byte that agentlog stored, sent or printed."""

import ast
import base64
import contextlib
import hashlib
import json
import re
from pathlib import Path

from click.testing import CliRunner

from agentlog import settings
from agentlog.cli import COMMANDS, agentlog
from tests.model_server import Call, Fail, Say, Verbatim
from tests.programs import LAUNCHER

SOURCE = Path(__file__).with_name("planter.py").read_text()
PIECE = 8
REPLIES = {
    "say": Say,
    "reason": lambda text: Say("Yes", reasoning=text),
    "call": lambda text: Say(calls=[Call("find", text)]),
    "fail": lambda text: Fail(401, text),
    "page": lambda text: Verbatim(f"<p>{text} </p>", "text/html", 502),
}


def _keys(table):
    """Read from the source, since importing the program would run it."""
    found = next(
        node.value
        for node in ast.parse(SOURCE).body
        if isinstance(node, ast.Assign) and node.targets[0].id == table
    )
    return [key.value for key in found.keys if key]


PLACES = [f"{where}: {holder}" for where in ("tool", "local") for holder in _keys("HOLDERS")] + _keys(
    "PLACES"
)
NAMED_ELSEWHERE = _keys("NAMED_ELSEWHERE")
OUTSIDE = ["argv", "git diff", "git branch"]


def made_up(label):
    """36 letters and digits, so that a piece found anywhere tells which plant it came from."""
    return "Z7" + re.sub(r"\W", "", base64.b64encode(hashlib.sha512(label.encode()).digest()).decode())[:34]


def _reply(request):
    kind, text = json.loads(request.headers.get("x-reply", '["say", "Hello"]'))
    return REPLIES[kind](text)


def plant(project, model, otlp, plants, preloaded, **variables):
    """`plants` are pairs of a place and a text. With no `preloaded`, the program runs under the launcher."""
    outside = {name: [text for place, text in plants if place == name] for name in OUTSIDE}
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    project.write("notes.txt", "notes\n")
    branch = "/".join(["work", *outside["git branch"]])
    for command in (["init", "-b", branch], ["add", "notes.txt"], ["commit", "-m", "Start"]):
        assert project.run(*git, *command).returncode == 0
    project.write("notes.txt", "".join(f"{text}\n" for text in outside["git diff"]))
    project.write("plants.json", json.dumps([each for each in plants if each[0] not in OUTSIDE]))
    project.write("planter.py", SOURCE)
    project.write("app.py", "import planter\nplanter.main()")
    model.default = _reply
    variables |= {"OTEL_EXPORTER_OTLP_ENDPOINT": otlp.url, "OTEL_BSP_MAX_QUEUE_SIZE": 20_000}
    variables |= model.environment
    if preloaded:
        done = project.run_in(preloaded, *outside["argv"], exits=1, AGENTLOG="true", **variables)
    else:
        done = project.run(LAUNCHER, "python", "app.py", *outside["argv"], **variables)
    assert done.stderr.endswith("LookupError: list\n"), done.stderr[-3000:]
    assert len(otlp.spans) >= len(plants) - sum(map(len, outside.values()))


def printed(project, monkeypatch, *, every=1):
    """What the commands print, in this process, since there are hundreds of steps to show."""
    monkeypatch.setenv("AGENTLOG_DIR", str(project.store))
    settings.current.cache_clear()
    commands = [[name] for name in ("sessions", "steps", "why", "flow", "stats") if name in COMMANDS]
    commands.append(["context", "--max-tokens", "1000000"])
    steps = project.steps
    for step in steps[::every]:
        show = ["show", step.session.info.id, str(step.number)]
        commands += [show, [*show, "--request"], [*show, "--response"]] if step.tag == "llm" else [show]
    results = [
        CliRunner().invoke(agentlog, [*words, *form]) for words in commands for form in ([], ["--json"])
    ]
    settings.current.cache_clear()
    assert [result.exception for result in results if result.exit_code and result.exit_code != 1] == []
    assert all(result.exit_code == 0 for result in results[:6])
    return b"".join(result.stdout_bytes for result in results)


def found(bodies, data):
    """The labels of those bodies of which any piece is in the data, in any case or in base64."""
    for encoded in re.findall(rb'"v":"([A-Za-z\d+/]{12,}=*)"', data):
        with contextlib.suppress(ValueError):
            data += b" " + base64.b64decode(encoded)
    words = set(re.findall(rb"[a-z\d]{%d,}" % PIECE, data.lower()))
    present = {piece for word in words for piece in _pieces(word)}
    return [label for label, body in bodies.items() if present & _pieces(body.lower().encode())]


def _pieces(word):
    return {word[start : start + PIECE] for start in range(len(word) - PIECE + 1)}
