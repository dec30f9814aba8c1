"""The Python file of a made test: how it is written, and how its settings are read back."""

from __future__ import annotations

import json
import os
import re
import runpy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentlog.replay.script import Refusal, Script
from agentlog.terminal import one_line

SUFFIX = ".recording.json"
OPENING = '"""Written by `agentlog make-test`.'

TEMPLATE = '''\
"""Written by `agentlog make-test`. It needs agentlog, but no model, key or network.

The program runs on the recording beside this file, which answers its model and tool calls.
A tool whose code has changed since then runs, and one that LIVE_TOOLS names runs with its side effects.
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
EXPECTED = {expected}
DIVERGED = 3


def {name}():
{comment}
    options = ["--test", str(RECORDING), *(f"--live-tool={{name}}" for name in LIVE_TOOLS)]
    options += [f"--expect={{text}}" for text in EXPECTED]
    options += ["--allow-effects"] if ALLOW_EFFECTS else []
    replay = [sys.executable, "-m", "agentlog", "replay", *options, "--", *COMMAND]

    run = subprocess.run(replay, cwd=PROJECT, capture_output=True, text=True, errors="replace")

    print(run.stdout)
    if run.returncode == DIVERGED:
        pytest.fail(f"The program diverged from the recording.\\n{{run.stderr}}", pytrace=False)
    if run.returncode != 0:
        pytest.fail(f"The program fails on the recording.\\n{{run.stderr}}", pytrace=False)
'''


@dataclass(frozen=True, slots=True, kw_only=True)
class MadeTest:
    recording: Path
    project: Path
    command: Sequence[str]
    live_tools: Sequence[str] = ()
    allow_effects: bool = False
    expected: Sequence[str] = ()
    """Texts that the program must print."""


def source_of(test: MadeTest, script: Script) -> str:
    way = Path(os.path.relpath(test.project.resolve(), test.recording.resolve().parent)).parts
    return TEMPLATE.format(
        project="HERE" + "".join(".parent" if part == ".." else f" / {_literal(part)}" for part in way),
        command=", ".join(_words(test.command, test.project)),
        recording=_literal(test.recording.name),
        live_tools=_list(test.live_tools),
        allow_effects=test.allow_effects,
        expected=_list(test.expected),
        name=_test_name(script, test),
        comment=_comment(script, test),
    )


def beside(recording: Path) -> Path:
    """The test that a recording belongs to."""
    return recording.with_name(recording.name.removesuffix(SUFFIX) + ".py")


def read(file: Path) -> MadeTest:
    """By running the file, as pytest would, since its settings are expressions that users may edit."""
    if not (file.is_file() and re.search(rb"(?m)^RECORDING\b", file.read_bytes())):
        raise Refusal(f"{file} is not a test that make-test wrote")
    try:
        names = runpy.run_path(str(file))
        return MadeTest(
            recording=Path(names["RECORDING"]),
            project=Path(names["PROJECT"]),
            command=list(map(str, names["COMMAND"])),
            live_tools=list(names["LIVE_TOOLS"]),
            allow_effects=bool(names.get("ALLOW_EFFECTS")),
            expected=list(names.get("EXPECTED", ())),
        )
    except Exception as error:
        raise Refusal(f"cannot read the settings in {file}: {type(error).__name__}: {error}") from error


def with_expected(file: Path, expected: Sequence[str]) -> str:
    line = f"EXPECTED = {_list(expected)}"
    source, count = re.subn(r"(?ms)^EXPECTED = \[.*?\]$", lambda _: line, file.read_text("utf-8"), count=1)
    if not count:
        raise Refusal(f"{file} has no EXPECTED list; make the test again, with --expect")
    return source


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


def _list(texts: Sequence[str]) -> str:
    return f"[{', '.join(map(_literal, texts))}]"


def _test_name(script: Script, test: MadeTest) -> str:
    if script.task is not None:
        return "_".join(["test", *re.findall("[a-z0-9]+", script.task.name.lower())[:10], "passes"])
    if script.crash is None:
        return "test_program_prints_what_is_expected" if test.expected else "test_program_runs_as_recorded"
    where = next((each.function.rpartition(".")[2] for each in script.crash.places), script.crash.tool or "")
    kind = re.sub("(?<=[a-z])(?=[A-Z])", " ", script.crash.type)
    words = f"no {kind} in {where}" if where.isidentifier() else f"no {kind}"
    return "_".join(["test", *re.findall("[a-z0-9]+", words.lower())])


def _comment(script: Script, test: MadeTest) -> str:
    lines = [f"Only {script.alone} runs."] if script.alone else []
    if script.task is not None:
        lines.append(f"Only {script.task.name} is judged, and it must pass.")
        lines += [f"As recorded: {script.task.failure}"] if script.task.failure else []
    elif script.crash is not None:
        lines.append(f"The recorded run failed with {script.crash.headline}")
        lines += [f"in {each.function} ({each.file})" for each in script.crash.places[:1]]
    elif test.expected:
        lines.append("The program must succeed, and print each text in EXPECTED.")
    else:
        lines.append("The program must make the recorded calls, and succeed.")
    return "\n".join(f"    # {one_line(line)[:104]}" for line in lines)
