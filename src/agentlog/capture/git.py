"""The state of the git checkout that the program runs in, and what changed since the turn before."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable

import msgspec
from msgspec import Struct

from agentlog import checkouts, faults, settings
from agentlog.journal.records import Git
from agentlog.originals import os, private_copy
from agentlog.paths import Path
from agentlog.ratelimit import Allowance
from agentlog.values import redact_text

TIMEOUT_SECONDS = 2
DIFF_LINES = 50
DIFF_LINE_CHARS = 200
MAX_BYTES = 200_000
MAX_REMEMBERED_FILES = 20

_COMMIT = re.compile(r"[0-9a-f]{40,64}")


class _Turn(Struct):
    git: Git
    uncommitted: dict[str, list[str]] = {}
    """The changed files as they were, by path from the top; git will not know them later."""
    is_first: bool = False


class Checkout:
    def __init__(self) -> None:
        # A server that opens a session for each request must not run git for each.
        self._reads = Allowance(burst=20, per_second=0.5)
        self._last: _Turn | None = None

    def read(self, last_runs_commit: Callable[[], str | None] = lambda: None) -> Git | None:
        """None outside a checkout, or where git is missing or slow."""
        if self._reads.take():
            self._last = _read(self._last, last_runs_commit)
            return self._last.git if self._last else None
        return msgspec.structs.replace(self._last.git, diff="", diff_cut=False) if self._last else None


def head_of(top: Path) -> str:
    return _git(top, "rev-parse", "HEAD").strip()


def has_commit(top: Path, commit: str) -> bool:
    return bool(_COMMIT.fullmatch(commit)) and _git(top, "cat-file", "-t", commit).strip() == "commit"


def _read(before: _Turn | None, last_runs_commit: Callable[[], str | None]) -> _Turn | None:
    top = _top()
    status = (
        _git(top, "status", "--porcelain=v2", "--branch", "--untracked-files=no", "--no-renames", "-z")
        if top
        else ""
    )
    if not top or not status:
        return None
    entries = status.removesuffix("\0").split("\0")
    headers = dict(entry[2:].split(" ", 1) for entry in entries if entry.startswith("# "))
    commit, branch = headers.get("branch.oid"), headers.get("branch.head", "(detached)")
    hides = settings.current().shapes_only
    git = Git(
        commit=None if commit == "(initial)" else commit,
        branch=None if branch == "(detached)" or hides else redact_text(branch),
        dirty=len(entries) > len(headers),
    )
    if hides or git.commit is None:
        return _Turn(git)
    changed = [entry.split(" ", 8)[-1] for entry in entries if entry.startswith("1 ")]
    turn = _Turn(git, {path: _lines(top / path) for path in changed[:MAX_REMEMBERED_FILES]}, before is None)
    patch = _since_turn(top, before, git) if before else _since_run(top, last_runs_commit(), git)
    lines = redact_text(
        patch[:MAX_BYTES].rpartition("\n")[0]
    ).splitlines()  # Half a line may hold half a secret.
    git.diff = "\n".join(line[:DIFF_LINE_CHARS] for line in lines[:DIFF_LINES])
    git.diff_cut = len(lines) > DIFF_LINES
    if before and before.is_first and not patch:
        # The run and its first session are one turn.
        git.diff, git.diff_cut = before.git.diff, before.git.diff_cut
    return turn


def _since_run(top: Path, commit: str | None, now: Git) -> str:
    """What is uncommitted, and what was committed on top of the last run's commit."""
    if commit and commit != now.commit and _COMMIT.fullmatch(commit):
        is_ancestor = _git(top, "merge-base", commit, "HEAD").strip() == commit
        if is_ancestor:
            return _diff(top, commit)
    return _diff(top, "HEAD") if now.dirty else ""


def _since_turn(top: Path, before: _Turn, now: Git) -> str:
    patch = "".join(
        f"{line}\n"
        for path, old in before.uncommitted.items()
        for line in difflib.unified_diff(old, _lines(top / path), f"a/{path}", f"b/{path}", n=1, lineterm="")
    )
    if now.dirty or now.commit != before.git.commit:
        patch += _diff(
            top, before.git.commit or "HEAD", *(f":(exclude,literal){path}" for path in before.uncommitted)
        )
    return patch


def _diff(top: Path, commit: str, *paths: str) -> str:
    return _git(
        top, "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--unified=1", commit, "--", *paths
    )


def _lines(file: Path) -> list[str]:
    """Nothing for a file that is gone, large, binary or a link."""
    try:
        data = (
            file.read_bytes()
            if file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_BYTES
            else b""
        )
    except OSError:
        return []
    return [] if b"\0" in data else data.decode(errors="replace").splitlines()


def _top() -> Path | None:
    try:
        return checkouts.top_of(Path(os.getcwd()))
    except OSError:
        return None


def _report_refusal(said: str) -> None:
    """Its first line gives the reason. For a checkout of another user, its last gives the fix."""
    lines = [line.strip().removeprefix("fatal: ") for line in said.strip().splitlines()] or [
        "no reason given"
    ]
    fix = f"; to allow it, run: {lines[-1]}" if len(lines) > 1 and lines[-1].startswith("git ") else ""
    faults.notice(f"no commit is recorded, since git says: {lines[0]}{fix}", about="git")


def _git(top: Path, *arguments: str) -> str:
    subprocess = private_copy("subprocess")
    try:
        done = subprocess.run(
            ["git", "-C", top, "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            # A `git` that is a Python shim must not be traced in turn.
            env={**os.environ, "AGENTLOG": "false", "AGENTLOG_PARENT": ""},
            check=True,
        )
    except subprocess.CalledProcessError as refusal:
        if arguments[0] == "status":
            _report_refusal(str(refusal.stderr, errors="replace"))
        return ""
    except (OSError, subprocess.SubprocessError):
        return ""
    return str(done.stdout, errors="replace")
