"""Reading goes on in a replay, and any other effect stops it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from agentlog.replay import harmless_commands
from tests.model_server import call

PROGRAM = Path(__file__).parent / "programs/outside_effects.py"
UNWRAPPED = """
import os, urllib.request, openai

def refund():
    urllib.request.urlopen(os.environ["SHOP"] + "/refund", b"{}")

messages = [{"role": "user", "content": "Refund it."}]
reply = openai.OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message
refund()
messages += [reply, {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "sent"}]
openai.OpenAI().chat.completions.create(model="m", messages=messages)
"""


def test_each_client_may_read_and_each_effect_is_stopped_with_its_line(project, shop):
    project.launch("pass")
    shutil.copy(PROGRAM, project.folder / "app.py")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander:
        done = project.agentlog("replay", exits=3, SERVER=shop.url, BYSTANDER=bystander.pid, NO_PROXY="*")
        assert bystander.poll() is None

    reads, stops = map(json.loads, done.stdout.splitlines())
    assert list(reads.values()) == [200] * 5 + [None, 501, "2"]
    assert (shop.changes, (project.folder / "made").exists()) == ([], False)
    assert stops.pop("attach") == "not authorized"
    assert not [name for name, why in stops.items() if not (why or "").startswith("app.py:")]
    line = PROGRAM.read_text().splitlines().index("def send_refund():") + 2
    assert (
        f"the replay stopped: app.py:{line} would have sent POST /refund to {shop.url[7:]}. "
        "To have it answered from the record, wrap send_refund with @agentlog.tool and record again; "
        "--allow-effects lets"
    ) in done.stderr


def test_a_tool_that_nobody_wrapped_posts_only_when_the_user_says_so(project, model, shop):
    model.script(call("refund"))
    project.launch(UNWRAPPED, SHOP=shop.url, **model.environment)

    assert "wrap refund with" in project.agentlog("replay", exits=3, SHOP=shop.url).stderr
    assert len(shop.changes) == 1
    project.agentlog("replay", "--live-tool", "refund", SHOP=shop.url)
    project.agentlog("replay", "--allow-effects", SHOP=shop.url)
    assert (len(shop.changes), len(model.requests)) == (3, 2)


@pytest.mark.parametrize(
    ("line", "only_reads"),
    [
        ("git -C src rev-parse HEAD 2>/dev/null", True),
        ("cat 'a;b' | grep x && ffmpeg --version", True),
        ("git commit -m status", False),
        ("git diff --output=patch", False),
        ("echo 1 >> log", False),
        ("echo $(rm log)", False),
        ("ls; rm log", False),
        ("ls & rm log", False),
        ("ls #\nrm log", False),
        ("./cat", False),
        ("echo 'open", False),
    ],
)
def test_which_shell_lines_only_read(line, only_reads):
    found = harmless_commands.commands_in(["sh", "-c", line])
    assert (found is not None and all(map(harmless_commands.only_reads, found))) is only_reads
