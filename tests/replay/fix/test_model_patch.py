import json

import pytest

from agentlog.replay.fix.diff_parser import edits_in
from agentlog.replay.fix.sites import Site
from agentlog.replay.fix.source import Declined, Project, applied
from agentlog.replay.fix.suppression import require_that_nothing_is_hidden
from tests.model_server import Fail

SECRET = "sk-ant-api03-" + "x7Qp2Lm9" * 6
APP = f"""\
def last(rows):
    API_KEY = "{SECRET}"
    print(rows[len(rows)])


assert len([1, 2]) == 2
last([1, 2])
"""
OLD = "-    print(rows[len(rows)])\n"


def diff(hunk, name="app.py"):
    return f"It reads one past the end.\n```diff\n--- a/{name}\n+++ b/{name}\n@@ -9,2 +9,2 @@\n{hunk}```"


GOOD = diff(OLD + "+    print(rows[-1])\n")
REFUSED = {
    "try/except": OLD + "+    try:\n+        print(rows[2])\n+    except IndexError:\n+        print(0)\n",
    "default": OLD + "+    print(dict(enumerate(rows)).get(2))\n",
    "skips the work": OLD + "+    pass\n",
    "skips the statement": OLD + "+    if len(rows) > 2:\n+        print(rows[len(rows)])\n",
    "deletes work": OLD,
    "deletes a check": "-assert len([1, 2]) == 2\n",
    "not compile": OLD + "+    print(rows[-1]\n",
    "redaction marker": OLD + '+    print(rows[-1], "<redacted:name>")\n',
    "in 0 places": "-    print(rows[9])\n+    print(rows[0])\n",
}


@pytest.fixture(scope="module")
def crashed(crash_all):
    return crash_all({"case.py": APP.encode()})


@pytest.mark.parametrize("reason", REFUSED)
def test_a_reply_that_hides_the_crash_or_does_not_fit_is_refused(crashed, reason):
    project = crashed[0]
    source = Project(project.folder).source("case.py")
    site = Site(source, project.steps[0].failure.error.frames[0], {}, [])
    with pytest.raises(Declined, match=reason):
        require_that_nothing_is_hidden(
            applied(edits_in(diff(REFUSED[reason], "case.py"), {source: APP})), site
        )


@pytest.mark.parametrize(("name", "path"), [("gpt-x", "/v1/chat/completions"), ("claude-x", "/v1/messages")])
def test_the_model_is_told_why_and_tries_again_without_seeing_a_secret(crashed, model, name, path):
    def with_redacted_context(request):
        line = next(
            each
            for each in request.json["messages"][0]["content"].split("\n")
            if each.startswith("    API_KEY")
        )
        return diff(f" {line}\n{OLD}+    print(rows[-1])\n", "case.py")

    model.script(diff(OLD, "../other.py"), diff(REFUSED["try/except"], "case.py"), with_redacted_context)
    found = json.loads(
        crashed[0].agentlog("fix", "--json", AGENTLOG_FIX_MODEL=name, **model.environment).stdout
    )
    assert (found["by"], "+    print(rows[-1])" in found["code"]) == ("model", True)
    assert "<redacted" not in found["code"]
    assert [request.path for request in model.requests] == [path] * 3
    sent = model.requests[-1].body.decode()
    assert [word in sent for word in ("IndexError", "not one of the", "adds a try", SECRET)] == [True] * 3 + [
        False
    ]


@pytest.mark.parametrize(
    ("reply", "said", "calls"), [("Hm.", "no unified diff", 3), (Fail(401), "HTTP 401", 1)]
)
def test_a_model_that_gives_no_patch_leaves_the_code_empty(crashed, model, reply, said, calls):
    model.default = reply
    done = crashed[0].agentlog("fix", exits=1, AGENTLOG_FIX_MODEL="gpt-x", **model.environment)
    assert (done.stdout, said in done.stderr, len(model.requests)) == ("", True, calls)


def test_the_call_for_a_fix_is_not_a_step(project, model):
    model.script(GOOD)
    ending = (
        "from agentlog import *\ntry:\n    last([1, 2])\nexcept IndexError:\n    print(fix_this_crash()[0])"
    )
    done = project.launch(
        APP.replace("last([1, 2])", ending), AGENTLOG_FIX_MODEL="gpt-x", **model.environment
    )
    assert "+    print(rows[-1])" in done.stdout
    assert [step.tag for step in project.steps] == ["error"]
