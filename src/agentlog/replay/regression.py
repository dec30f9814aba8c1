"""Writes a session out as a pytest test and its recording, and runs such a recording."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from agentlog.journal.recording import Recording
from agentlog.replay import runner, surroundings
from agentlog.replay.outcome import Outcome
from agentlog.replay.scope import scope_of
from agentlog.replay.script import HOME, PROJECT, ModelEntry, Plan, Refusal, Script, load, relocated, save
from agentlog.terminal import one_line

SUFFIX = ".recording.json"
KEPT_HEADERS = ("content-type", "retry-after", "retry-after-ms")

TEMPLATE = '''\
"""Written by `agentlog make-test`. It needs agentlog, but no model, key or network.

The program runs on the recording beside this file, which answers its model calls and wrapped tools.
A tool whose code has changed since then runs for real, and so does one that LIVE_TOOLS names.
"""

import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
PROJECT = {project}
COMMAND = [{command}]
RECORDING = HERE / {recording}
LIVE_TOOLS = {live_tools}
ALLOW_EFFECTS = {allow_effects}
DIVERGED = 3


def {name}():
{comment}
    options = ["--test", str(RECORDING), *(f"--live-tool={{name}}" for name in LIVE_TOOLS)]
    options += ["--allow-effects"] if ALLOW_EFFECTS else []
    replay = [sys.executable, "-m", "agentlog", "replay", *options, "--", *COMMAND]

    run = subprocess.run(replay, cwd=PROJECT, capture_output=True, text=True, errors="replace")

    print(run.stdout)
    if run.returncode == DIVERGED:
        advice = "If the change is meant, record the program again and rerun agentlog make-test."
        pytest.fail(f"The program diverged from the recording. {{advice}}\\n{{run.stderr}}", pytrace=False)
    if run.returncode != 0:
        pytest.fail(f"The program fails on the recording.\\n{{run.stderr}}", pytrace=False)
'''


def make_test(
    recording: Recording, file: Path, command: Sequence[str], live_tools: Sequence[str], allow_effects: bool
) -> tuple[Plan, dict[Path, str]]:
    """The plan that the test will follow, and the text of each file."""
    scope = scope_of(recording, prefers_failed_test=True)
    recording, (script, _) = scope.run, scope.script()
    plan = Plan(script=script, live_tools=list(live_tools), allow_effects=allow_effects, tries_fix=True)
    runner.check(plan)
    command, project = (command, Path.cwd()) if command else scope.recorded_command()
    surroundings.require_program(command, project)
    is_here = surroundings.was_recorded_here(recording)
    home = str(project) if is_here else recording.session.info.cwd or ""
    portable = relocated(_trimmed(script), {home: PROJECT, str(Path.home()): HOME})
    beside = file.with_suffix(SUFFIX)
    way = Path(os.path.relpath(project.resolve(), file.resolve().parent)).parts
    test = TEMPLATE.format(
        project="HERE" + "".join(".parent" if part == ".." else f" / {_literal(part)}" for part in way),
        command=", ".join(_words(command, project)),
        recording=_literal(beside.name),
        live_tools=f"[{', '.join(map(_literal, live_tools))}]",
        allow_effects=allow_effects,
        name=_test_name(script),
        comment=_comment(portable),
    )
    return plan, {file: test, beside: save(portable)}


def run_test(
    recording: Path,
    command: Sequence[str],
    live_tools: Sequence[str],
    allow_effects: bool,
    timeout: float | None,
) -> Outcome:
    """In the current folder, and leaving no session behind."""
    if not command:
        raise Refusal(f"a test's recording holds no command; {surroundings.GIVE_COMMAND}")
    project = Path.cwd()
    script = relocated(load(recording), {PROJECT: str(project), HOME: str(Path.home())})
    plan = Plan(script=script, live_tools=list(live_tools), allow_effects=allow_effects, tries_fix=True)
    runner.check(plan)
    surroundings.require_program(command, project)
    with tempfile.TemporaryDirectory(prefix="agentlog-", ignore_cleanup_errors=True) as store:
        return runner.follow(plan, command, project, Path(store), timeout=timeout)


def _trimmed(script: Script) -> Script:
    """Without the details of the machine or the account."""
    if script.conditions is not None:
        script.conditions.home = ""
    for entry in script.calls:
        entry.ms = entry.ms if entry.status == "cancelled" else 0
        if isinstance(entry, ModelEntry):
            entry.headers = {name: value for name, value in entry.headers.items() if name in KEPT_HEADERS}
    return script


def _words(command: Sequence[str], project: Path) -> list[str]:
    """As Python expressions that hold in any checkout and environment."""
    first, *rest = command
    is_python = re.fullmatch(r"python[\d.]*t?", os.path.basename(first))
    words = ["sys.executable" if is_python else _literal(_relative(first, project, "./"))]
    for word in rest:
        if is_python and os.path.isabs(word) and os.path.dirname(word) == os.path.dirname(first):
            words.append(f"str(Path(sys.executable).with_name({_literal(os.path.basename(word))}))")
        else:
            option, sign, value = word.partition("=") if word.startswith("-") else ("", "", word)
            words.append(_literal(option + sign + _relative(value, project)))
    return words


def _relative(word: str, project: Path, prefix: str = "") -> str:
    is_path = os.path.isabs(word) and (Path(word).is_relative_to(project) or word.endswith(".py"))
    return prefix + os.path.relpath(word, project) if is_path else word


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


def _test_name(script: Script) -> str:
    if script.crash is None:
        return "test_program_runs_as_recorded"
    where = next((each.function.rpartition(".")[2] for each in script.crash.places), "")
    kind = re.sub("(?<=[a-z])(?=[A-Z])", " ", script.crash.type)
    words = f"no {kind} in {where}" if where.isidentifier() else f"no {kind}"
    return "_".join(["test", *re.findall("[a-z0-9]+", words.lower())])


def _comment(script: Script) -> str:
    if script.crash is None:
        return "    # The recorded run had no failure. The program must make the same calls, and succeed."
    lines = [f"The recorded run failed with {script.crash.headline}"]
    lines += [f"in {each.function} ({each.file})" for each in script.crash.places[:1]]
    return "\n".join(f"    # {one_line(line)[:104]}" for line in lines)
