"""Runs the programs in investigations/, which hold a session for each case."""

import json
import shutil
from pathlib import Path

from agentlog.journal import lookup
from agentlog.views.why import why, why_text
from tests.model_server import Call, Fail, ModelServer, Say, Verbatim
from tests.programs import Project


def run(folder, program, *turns, exits=0):
    shutil.copytree(Path(__file__).with_name("investigations"), folder, dirs_exist_ok=True)
    project = Project(folder)
    with ModelServer(*turns, default=_as_the_request_says) as model:
        project.done = project.launch((folder / program).read_text(), exits=exits, **model.environment)
    return project


def session(project, name):
    return lookup.load(project.store, name)


def check(recording, key, expected):
    """`expected` has the fault, the verdict's value for `key`, and words of its reason."""
    verdict, (fault, value, words) = why(recording), expected
    assert (verdict["fault"], verdict.get(key)) == (fault, value), why_text(verdict)
    assert words in verdict["reason"], why_text(verdict)


def _as_the_request_says(request):
    turn = json.loads(request.headers["x-turn"])
    if "body" in turn:
        return Verbatim(json.dumps(turn["body"]))
    if "stream" in turn:
        return Verbatim(turn["stream"], "text/event-stream")
    if "status" in turn:
        return Fail(**turn)
    return Say(**turn | {"calls": [Call(*each) for each in turn.get("calls", ())]})
