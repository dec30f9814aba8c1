"""The commands that a replay lets run: those that only read, and Pythons that it guards too. Pure."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from agentlog.originals import os

READERS = frozenset((
    "arch", "basename", "cat", "cut", "df", "dirname", "du", "echo", "false", "getconf", "grep", "head", "id",
    "locale", "ls", "lscpu", "nproc", "printenv", "printf", "ps", "pwd", "readlink", "realpath", "sleep",
    "stat", "sw_vers", "tail", "tr", "true", "uname", "wc", "which", "whoami",
))  # fmt: skip
GIT_READERS = frozenset((
    "blame", "cat-file", "describe", "diff", "log", "ls-files", "ls-tree", "merge-base", "rev-list",
    "rev-parse", "show", "status", "version",
))  # fmt: skip
_SEPARATORS = ("|", "||", "&&", ";")
_DISCARDED_OUTPUT = re.compile(r"(?<= )\d?>(?:&\d| ?/dev/null)(?= |$)")
_WITHOUT_HOOK = re.compile(r"-[A-Za-z]*[IES][A-Za-z]*")


def commands_in(args: Sequence[str]) -> list[list[str]] | None:
    """Those of a shell's line, or else the one given. None if the line does more than run commands."""
    if os.path.basename(args[0]) not in ("sh", "bash") or list(args[1:2]) != ["-c"] or len(args) != 3:
        return [list(args)]
    line = _DISCARDED_OUTPUT.sub("", args[2].strip())
    if re.search(r"[`\n]|\$\(", line):
        return None
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split, words.commenters = True, ""
    found: list[list[str]] = [[]]
    try:
        for word in words:
            if word in _SEPARATORS:
                found.append([])
            elif word and set(word) <= set(words.punctuation_chars):
                return None
            else:
                found[-1].append(word)
    except ValueError:
        return None
    return list(filter(None, found))


def only_reads(command: Sequence[str]) -> bool:
    folder, name = os.path.split(command[0])
    rest = list(command[1:])
    if rest == ["--version"] and not folder.startswith("."):
        return True
    if folder not in ("", "/bin", "/usr/bin"):
        return False
    if name != "git":
        return name in READERS
    while rest[:1] == ["-C"]:
        del rest[:2]
    return bool(rest) and rest[0] in GIT_READERS and not any(word.startswith("--output") for word in rest)


def is_python(program: str) -> bool:
    return re.fullmatch(r"python[\d.]*t?", os.path.basename(program)) is not None


def skips_startup_hook(command: Sequence[str]) -> bool:
    """For a Python, whether an option keeps it from loading agentlog."""
    for word in command[1:]:
        if _WITHOUT_HOOK.fullmatch(word):
            return True
        if word in ("-c", "-m") or word.endswith(".py"):
            break
    return False
