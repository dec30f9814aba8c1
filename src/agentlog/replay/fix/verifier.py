"""Tries a patch by replaying the run in a temporary copy of the project."""

from __future__ import annotations

import ast
import difflib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import structs

from agentlog import settings
from agentlog.analysis.failures import Incident
from agentlog.analysis.symptoms import bad_ending
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording
from agentlog.replay import replay_report, runner
from agentlog.replay.crashes import crash_of, crashes_of
from agentlog.replay.fix.sites import Site
from agentlog.replay.fix.source import Changes, Declined, Edit, Source, applied
from agentlog.replay.outcome import Outcome
from agentlog.replay.scope import scope_of
from agentlog.replay.script import Crash

MAX_MB = 200
MAX_FILES = 20_000
TIMEOUT_SECONDS = 300
_SKIPPED = (".git", ".agentlog", "__pycache__", "node_modules", ".tox", ".mypy_cache", ".ruff_cache")

Result = Literal["verified", "still crashes", "diverged", "not run", "unfinished", "cannot be replayed"]


@dataclass(frozen=True, slots=True)
class Trial:
    result: Result
    detail: str


def try_patch(
    changes: Changes,
    site: Site,
    root: Path,
    recording: Recording,
    incident: Incident,
    allow_effects: bool,
    command: Sequence[str] = (),
) -> Trial:
    try:
        with tempfile.TemporaryDirectory(prefix="agentlog-fix-", ignore_cleanup_errors=True) as folder:
            copy, marks = Path(folder, "copy", root.name), Path(folder)
            _copy(root, copy)
            due = _write_with_probes(changes, site, copy, marks)
            recording = (scope := scope_of(recording)).part
            # A tool that the exception came out of would only raise it again from the record.
            wrapped = scope.script()[0].fingerprints
            tried = {step.name for step in incident.crossed if step.tag == "tool" and step.name in wrapped}
            with (marks / "output").open("wb") as output:
                outcome = runner.replay(
                    recording,
                    command=command,
                    cwd=copy,
                    tried_tools=tried,
                    real_folders=[marks],
                    allow_effects=allow_effects,
                    tries_fix=True,
                    timeout=TIMEOUT_SECONDS,
                    output=output,
                )
            return _judged(outcome, recording, incident, has_run=all(mark.exists() for mark in due))
    except (Declined, JournalError, OSError) as refusal:
        return Trial("cannot be replayed", str(refusal))


def _judged(outcome: Outcome, recording: Recording, incident: Incident, *, has_run: bool) -> Trial:
    session = outcome.recording.session
    patched = crash_of(incident)
    others = (crash for crash in crashes_of(recording) if crash != patched and crash.how != "uncaught")
    tolerated, told = list(map(_wherever_raised, others)), list(replay_report.findings(outcome))
    stops = (one for one in told if one.startswith(("diverged", "the program got b", "the replay stopped")))
    said = next(stops, told[0] if told else "")
    if outcome.has_diverged:
        return Trial("diverged", said.removeprefix("diverged "))
    crashes = [crash for crash in outcome.crashes if _wherever_raised(crash) not in tolerated]
    if outcome.divergence is not None and not outcome.failed_again:
        return Trial("unfinished", said)
    if crashes:
        return Trial("still crashes", f"{crashes[0].headline} (agentlog context {session.info.id})")
    if outcome.ending.closed.exit_code != 0:
        # The probes have moved the lines, so the place of an exit would be wrong.
        how = bad_ending(session, with_place=False) or "a failure"
        return Trial("still crashes", f"the replay ended with {how}")
    if not has_run:
        return Trial("not run", "the replay succeeded, but never reached the patched code")
    live = ", ".join(sorted({*outcome.plan.tried_tools, *outcome.changed_tools, *outcome.unrecorded_tools}))
    also = f"; {live} ran" if live else ""
    also += "; no other test was run" if recording.session.info.is_test else ""
    return Trial(
        "verified", f"in a copy, the patched code ran and the program succeeded ({session.info.id}){also}"
    )


def _wherever_raised(crash: Crash) -> Crash:
    """A tool that is answered from the record raises its error without its frames."""
    return structs.replace(crash, places=[]) if crash.tool else crash


def _copy(root: Path, copy: Path) -> None:
    """Links are copied as what they point to, so that no write goes through one."""
    files, size = [], 0
    for here, folders, names in os.walk(root, followlinks=True):
        folders[:] = [name for name in folders if not _is_skipped(Path(here, name), copy)]
        files += [
            Path(here),
            *(path for name in names if (path := Path(here, name)).is_file() and name != ".git"),
        ]
        size += sum(os.path.getsize(path) for name in names if os.path.isfile(path := Path(here, name)))
        if len(files) > MAX_FILES or size > MAX_MB * 1_000_000:
            raise Declined(f"{root} is over the limit of {MAX_MB} MB or {MAX_FILES} files for a copy")
    for path in files:
        if path.is_dir():
            (copy / path.relative_to(root)).mkdir(parents=True)
        else:
            shutil.copy2(path, copy / path.relative_to(root))


def _is_skipped(folder: Path, copy: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    return is_environment or folder.name in _SKIPPED or folder in (settings.current().store, copy.parents[1])


def _write_with_probes(changes: Changes, site: Site, copy: Path, marks: Path) -> set[Path]:
    """A probe makes a file when its statement is reached. Gives the files that must then exist."""
    edits, due = [], set()
    for old, new in ({site.source: site.source} | changes).items():
        probes = []
        for kind, first, last, start, end in difflib.SequenceMatcher(
            None, old.lines, new.lines, False
        ).get_opcodes():
            lines = range(start + 1, max(end, start + 1) + 1)
            if kind != "equal":
                probes += [(line, "patched") for line in lines]
            # A check that failed is meant not to be reached with that value again.
            if (
                old is site.source
                and first < site.line <= last
                and not isinstance(site.statement, ast.Raise | ast.Assert)
            ):
                probes += [
                    (line, "crashed")
                    for line in ([lines[site.line - first - 1]] if kind == "equal" else lines)
                ]
        for line, name in probes:
            for start, indent in _before_statement(new, line):
                due.add(marks / name)
                edits.append(
                    Edit(
                        new,
                        start,
                        start,
                        f"{indent}__import__('io').open({str(marks / name)!a}, 'ab').close(){new.newline}",
                    )
                )
    if not edits:
        raise Declined("there is no way to tell whether the patched lines run")
    probed = applied(edits)
    for source in (*changes.values(), *probed.values()):
        (copy / source.path).unlink()  # It may be read-only.
        (copy / source.path).write_bytes(source.raw)
        (copy / source.path).chmod(0o700)
    return due


def _before_statement(source: Source, line: int) -> Iterator[tuple[int, str]]:
    """Where a line can go ahead of the innermost statement on this one, and its indentation."""
    around = [
        node
        for node in ast.walk(source.tree)
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    for node in reversed(around):
        text = source.lines[node.lineno - 1]
        if isinstance(node, ast.Import | ast.ImportFrom) or not source.lines[line - 1].strip():
            return
        if not text[: node.col_offset].strip() and not text.lstrip().startswith("elif"):
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            yield source.starts[first - 1], text[: node.col_offset]
            return
