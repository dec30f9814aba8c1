"""A tree of scratch copies that lies over the real files. A replay's processes share it.

The copy of /a/b is at ROOT/a/b. A file that the program removed is a link to `GONE` there.
"""

from __future__ import annotations

import contextlib
import errno
import shutil
import stat
from collections.abc import Iterable
from typing import NamedTuple

from agentlog.originals import open, os

GONE = "agentlog: removed in this replay"
MAX_COPY_BYTES = 2_000_000_000
MAX_LINKS = 40
_SYSTEM_FOLDERS = ("/dev/", "/proc/")


class TooLarge(Exception):
    pass


class Place(NamedTuple):
    path: str
    """Absolute, with links followed."""
    location: str
    """Where its content is."""
    mode: int | None
    """None if it does not exist."""
    is_covered: bool = False
    """The scratch tree has a say in it, so the path that the program gave would lead elsewhere."""

    @property
    def is_folder(self) -> bool:
        return self.mode is not None and stat.S_ISDIR(self.mode)


class Overlay:
    def __init__(self, folder: str, real_folders: Iterable[str], temporary: str) -> None:
        """`real_folders` are written for real, and so is what the program makes anew in `temporary`."""
        folder = os.path.realpath(folder)
        self.root, self._new = f"{folder}/files", f"{folder}/temporary"
        self._real = tuple(f"{os.path.realpath(each)}/" for each in (folder, *real_folders))
        self._temporary = f"{os.path.realpath(temporary)}/"
        os.makedirs(self._new, exist_ok=True)

    def is_in_use(self) -> bool:
        return os.access(self.root, os.F_OK)

    def shown(self, location: str) -> str:
        return location.removeprefix(self.root) if location.startswith(f"{self.root}/") else location

    def is_real(self, path: str) -> bool:
        """Whether writing there is no effect of the program's."""
        if f"{path}/".startswith((*_SYSTEM_FOLDERS, *self._real)) or "/__pycache__/" in f"{path}/":
            return True
        top = path.removeprefix(self._temporary).partition("/")[0]
        return bool(top) and os.path.lexists(f"{self._new}/{top}")

    def note_temporary(self, path: str) -> None:
        """Libraries written in C cannot see a scratch copy, and are often given a temporary file."""
        folder, name = os.path.split(path)
        if f"{os.path.realpath(folder)}/" == self._temporary and not os.path.lexists(path):
            os.close(os.open(f"{self._new}/{name}", os.O_CREAT))

    def find(self, path: str, *, follow: bool = True) -> Place:
        """`path` is absolute."""
        shown = self.shown(path)
        if shown.startswith(_SYSTEM_FOLDERS):
            return Place(shown, shown, _mode(shown))
        names, links = shown.split("/")[::-1], 0
        trail = [(Place("", "", stat.S_IFDIR), True)]
        """Each folder on the way, and whether the scratch tree has it."""
        is_covered = shown != path
        while names:
            if (name := names.pop()) in ("", ".", ".."):
                del trail[max(len(trail) - (name == ".."), 1) :]
                continue
            place, has_copy = self._child(*trail[-1], name)
            is_covered |= place.is_covered
            if place.mode is not None and stat.S_ISLNK(place.mode) and (follow or names):
                if (links := links + 1) > MAX_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
                target = os.readlink(place.location)
                names += target.split("/")[::-1]
                del trail[1 if target.startswith("/") else len(trail) :]
                if target.startswith(_SYSTEM_FOLDERS):
                    return self.find("/".join(names[::-1]))
            else:
                trail.append((place, has_copy))
        last = trail[-1][0]
        return Place(last.path or "/", last.location or "/", last.mode, is_covered)

    def _child(self, folder: Place, has_copy: bool, name: str) -> tuple[Place, bool]:
        path = f"{folder.path}/{name}"
        copy = self.root + path
        mode = _mode(copy) if has_copy else None
        if mode is None:
            location = f"{folder.location}/{name}"
            return Place(path, location, _mode(location), location != path), False
        if _is_gone(copy, mode):
            return Place(path, f"{self.root}-gone/{name}", None, True), False
        if stat.S_ISDIR(mode) and folder.location == folder.path and stat.S_ISDIR(real := _mode(path) or 0):
            return Place(path, path, real), True
        return Place(path, copy, mode, True), stat.S_ISDIR(mode)

    def names_in(self, folder: Place) -> list[str] | None:
        """None where the real folder says it all."""
        copy = self.root + folder.path
        if not folder.is_folder or not os.path.isdir(copy):
            return None
        names = dict.fromkeys((*os.listdir(folder.location), *os.listdir(copy)))
        return [name for name in names if not _is_gone(f"{copy}/{name}")]

    def for_creating(self, place: Place) -> str:
        """Where to make something that does not exist."""
        parent = self.find(os.path.dirname(place.path))
        if not parent.is_folder:
            raise failure(errno.ENOENT if parent.mode is None else errno.ENOTDIR, place)
        os.makedirs(self.root + parent.path, exist_ok=True)
        if _is_gone(copy := self.root + place.path):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(copy)
        return copy

    def for_changing(self, place: Place, *, keeps_content: bool = True) -> str:
        """The scratch copy, which is made if need be."""
        if place.mode is None:
            raise failure(errno.ENOENT, place)
        copy = self.for_creating(place)
        if os.path.lexists(copy):
            return copy
        if place.is_folder:
            os.makedirs(copy, exist_ok=True)
            return copy
        draft = f"{self._new}/.{os.urandom(8).hex()}"
        copy_file(place.location, draft, keeps_content=keeps_content)
        with contextlib.suppress(FileExistsError):  # Another thread or process was first.
            os.link(draft, copy, follow_symlinks=False)
        os.unlink(draft)
        return copy

    def hide_real_content(self, folder: Place) -> None:
        """For a folder that was made where a real one was removed."""
        if stat.S_ISDIR(_mode(folder.path) or 0):
            for name in os.listdir(folder.path):
                with contextlib.suppress(FileExistsError):
                    os.symlink(GONE, f"{self.root}{folder.path}/{name}")

    def remove(self, place: Place) -> None:
        """A folder must look empty."""
        copy = self.for_creating(place)
        if stat.S_ISDIR(_mode(copy) or 0):
            for name in os.listdir(copy):
                os.unlink(f"{copy}/{name}")
            os.rmdir(copy)
        elif os.path.lexists(copy):
            os.unlink(copy)
        if os.path.lexists(place.path):
            os.symlink(GONE, copy)

    def uncover(self, place: Place) -> None:
        """Drops the copy of a file that is about to be changed for real."""
        copy = self.root + place.path
        if os.path.lexists(place.path) and not stat.S_ISDIR(_mode(copy) or stat.S_IFDIR):
            os.unlink(copy)


def copy_file(source: str, target: str, *, keeps_content: bool = True) -> None:
    status = os.lstat(source)
    if stat.S_ISLNK(status.st_mode):
        os.symlink(os.readlink(source), target)
        return
    if keeps_content and status.st_size > MAX_COPY_BYTES:
        raise TooLarge(source)
    with open(target, "wb") as copy:
        if keeps_content and stat.S_ISREG(status.st_mode):
            with open(source, "rb") as original:
                shutil.copyfileobj(original, copy)
    os.chmod(target, stat.S_IMODE(status.st_mode))
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def failure(number: int, place: Place) -> OSError:
    return OSError(number, os.strerror(number), place.path)


def _mode(location: str) -> int | None:
    try:
        return os.lstat(location).st_mode
    except OSError:
        return None


def _is_gone(copy: str, mode: int | None = None) -> bool:
    return stat.S_ISLNK(mode or _mode(copy) or 0) and os.readlink(copy) == GONE
