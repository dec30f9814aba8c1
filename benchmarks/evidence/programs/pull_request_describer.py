"""Describes a pull request from its changed files."""

import contextlib
import difflib

import openai
from chores import amid_chores

from agentlog import tool

FARES = "def fare(zones):\n    return 180 + 60 * zones\n"
TREES = {"base": {"fares.py": FARES}, "head": {"pricing/fares.py": FARES}}


@tool
def repo_settings(repo):
    raise FileNotFoundError(f"404: {repo} has no .describer.toml")


@tool
def changed_files(number):
    return [{"path": "pricing/fares.py", "status": "renamed", "previous_path": "fares.py", "patch": None}]


@tool
def file_at(ref, path):
    if path not in TREES[ref]:
        raise FileNotFoundError(f"404: {path} is not in {ref}")
    return TREES[ref][path]


def content(ref, path):
    try:
        return file_at(ref, path)
    except FileNotFoundError:
        return ""


def patch_of(file):
    if file["patch"]:
        return file["patch"]
    before, after = (content(ref, file["path"]).splitlines() for ref in ("base", "head"))
    return "\n".join(difflib.unified_diff(before, after, lineterm=""))


def describe(repo, number):
    settings = {"style": "one sentence"}
    with contextlib.suppress(FileNotFoundError):
        settings |= repo_settings(repo)
    diff = "\n".join(f"## {file['path']}\n{patch_of(file)}" for file in changed_files(number))
    messages = [{"role": "user", "content": f"Describe this change in {settings['style']}:\n{diff}"}]
    reply = openai.OpenAI().chat.completions.create(model="pr-scribe", messages=messages)
    return reply.choices[0].message.content


with amid_chores():
    print(describe("tram/tickets", 88))
