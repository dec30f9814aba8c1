"""Where a recorded run's folders are now: a replay runs the code of the checkout that it is started in."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from agentlog import checkouts, settings
from agentlog.capture import git
from agentlog.capture.startup import conditions
from agentlog.journal import store
from agentlog.journal.recording import Recording
from agentlog.journal.records import Session
from agentlog.replay.script_builder import conditions_of


@dataclass(frozen=True, slots=True)
class Placement:
    home: Path
    """The run's working directory, as recorded."""
    old: Path
    new: Path
    """Its project as recorded, and the one that stands for it now."""
    is_foreign: bool
    """It was not recorded into this store, so it may say anything."""
    copy: Path | None = None
    """Stands for the working directory, while a patch is tried."""

    @property
    def moves(self) -> dict[str, str]:
        """The first that fits counts."""
        twin = self.new / self.home.relative_to(self.old)
        to_copy = [(self.home, self.copy), (twin, self.copy)] if self.copy else []
        return {str(old): str(new) for old, new in (*to_copy, (self.old, self.new)) if old != new}

    def folder(self, recorded: str | Path) -> Path:
        path = Path(os.path.normpath(self.home / recorded))
        found = (
            Path(new) / path.relative_to(old) for old, new in self.moves.items() if path.is_relative_to(old)
        )
        return next(found, path)

    def word(self, word: str) -> str:
        """Of a command. What only the old checkout has, such as its Python, is still taken from there."""
        option, sign, value = word.partition("=") if word.startswith("-") else ("", "", word)
        if not (self.moves and os.path.isabs(value)):
            return word
        there = self.folder(value)
        return f"{option}{sign}{there}" if there.exists() or value.endswith(".py") else word


def placement_of(run: Recording, copy: Path | None = None, *, launch: Path | None = None) -> Placement:
    """`launch` is the run's folder, if that may be in another store."""
    info, here = run.session.info, checkouts.project_of(Path.cwd())
    home = Path(os.path.normpath(info.cwd)) if info.cwd and os.path.isabs(info.cwd) else Path.cwd()
    old = checkouts.recorded_project(info.cwd, info.folder)
    if _was_recorded_here(run, launch):
        old = old or checkouts.project_of(home)
        return Placement(home, old, here if _is_same_project(old, here, info) else old, False, copy)
    if old is not None:
        return Placement(home, old, here, True, copy)
    return Placement(home, home, home if home.resolve().is_relative_to(here) else Path.cwd(), True, copy)


def _was_recorded_here(run: Recording, launch: Path | None) -> bool:
    found = conditions_of(run)
    launches = [launch] if launch else store.each_launch(settings.current().store)
    own = (each for each in launches if store.root_id(each) == run.session.info.id)
    return found is not None and bool(found.home) and found.home in map(conditions.home_of, own)


def _is_same_project(old: Path, here: Path, info: Session) -> bool:
    """Another worktree of its repository, or another clone."""
    if old == here or checkouts.top_of(here) != here:
        return False
    commit = info.git and info.git.commit
    return old in checkouts.worktrees(here) or bool(commit and git.has_commit(here, commit))
