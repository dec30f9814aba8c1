"""The git checkout around a folder. It is found without running git, which most deployed programs lack."""

from __future__ import annotations

from agentlog.originals import os
from agentlog.paths import Path


def top_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.access(each / ".git", os.F_OK)), None)


def project_of(folder: Path) -> Path:
    """The top of its checkout, or else the folder itself."""
    top = top_of(folder)
    # A home folder that is kept in git holds many projects, and so may the root of a container.
    is_too_wide = top is not None and str(top) in (os.sep, os.path.realpath(os.path.expanduser("~")))
    return folder if top is None or is_too_wide else top


def place_in_project(folder: str) -> str | None:
    """The way to it from the top of its checkout, if it is in one."""
    project = project_of(Path(folder))
    return str(Path(folder).relative_to(project)) if top_of(project) == project else None


def recorded_project(folder: str | None, place: str | None) -> Path | None:
    """The reverse, for a record that may come from anyone. None if the two do not fit."""
    if (
        not folder
        or place is None
        or not os.path.isabs(folder)
        or os.path.isabs(place)
        or ".." in Path(folder).parts
    ):
        return None
    return next(
        (each for each in (Path(folder), *Path(folder).parents) if each / place == Path(folder)), None
    )


def shared_git_folder(top: Path) -> Path:
    """The same for all worktrees of a repository. In those, `.git` is a file that leads to it."""
    entry = top / ".git"
    if os.access(f"{entry}/.", os.F_OK):
        return entry
    folder = top / (_line_in(entry).removeprefix("gitdir:").strip() or ".git")
    return Path(os.path.normpath(folder / _line_in(folder / "commondir")))


def worktrees(top: Path) -> list[Path]:
    """The repository's other checkouts, the main one first."""
    shared = shared_git_folder(top)
    try:
        linked = [each / _line_in(each / "gitdir") for each in sorted((shared / "worktrees").iterdir())]
    except OSError:
        linked = []
    tops = (Path(os.path.realpath(entry)).parent for entry in (shared, *linked) if entry.name == ".git")
    return [each for each in tops if each != top and each.is_dir()]


def _line_in(file: Path) -> str:
    try:
        return os.fsdecode(Path(file).read_bytes()).strip()
    except OSError:
        return ""
