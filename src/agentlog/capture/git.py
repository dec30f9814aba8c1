"""The state of the git checkout that the program runs in."""

from __future__ import annotations

import os
import subprocess

from agentlog import settings
from agentlog.journal.records import Git
from agentlog.ratelimit import Allowance
from agentlog.values import redact_text

TIMEOUT_SECONDS = 2
DIFF_LINES = 50
DIFF_LINE_CHARS = 200
DIFF_BYTES_READ = 200_000

# A server that opens a session for each request must not run git for each.
_reads = Allowance(burst=20, per_second=0.5)
_last: Git | None = None


def state() -> Git | None:
    """None outside a checkout, or where git is missing or slow."""
    global _last
    if _reads.take():
        _last = _read()
    return _last


def _read() -> Git | None:
    status = _git("status", "--porcelain=v2", "--branch", "--untracked-files=no")
    if not status:
        return None
    lines = status.splitlines()
    headers = dict(line[2:].split(" ", 1) for line in lines if line.startswith("# "))
    commit, branch = headers.get("branch.oid"), headers.get("branch.head", "(detached)")
    git = Git(
        commit=None if commit == "(initial)" else commit,
        branch=None if branch == "(detached)" or settings.current().shapes_only else redact_text(branch),
        dirty=len(lines) > len(headers),
    )
    if git.dirty and git.commit and not settings.current().shapes_only:
        patch = _git("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--unified=1", "HEAD")
        diff = redact_text(patch).splitlines()
        git.diff = "\n".join(line[:DIFF_LINE_CHARS] for line in diff[:DIFF_LINES])
        git.diff_cut = len(diff) > DIFF_LINES
    return git


def _git(*arguments: str) -> str:
    # A `git` that is a Python shim must not be traced in turn.
    environment = {**os.environ, "AGENTLOG": "false"}
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            env=environment,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    # Whole lines only: half a secret would not be recognised.
    return done.stdout[:DIFF_BYTES_READ].rpartition(b"\n")[0].decode(errors="replace")
