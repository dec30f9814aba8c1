"""What `os.scandir` gives for a folder that has scratch copies in it."""

from __future__ import annotations

import stat
from collections.abc import Iterable
from typing import Any, Self

from agentlog.originals import os
from agentlog.replay.playback.effects.overlay import Overlay, Place


class Entry:
    def __init__(self, files: Overlay, folder: Place, folder_as_given: Any, name: Any) -> None:
        self.name, self.path = name, os.path.join(folder_as_given, name)
        self._files, self._absolute = files, f"{folder.path}/{os.fsdecode(name)}"

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def stat(self, *, follow_symlinks: bool = True) -> Any:
        return os.lstat(self._files.find(self._absolute, follow=follow_symlinks).location)

    def inode(self) -> int:
        return int(self.stat(follow_symlinks=False).st_ino)

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._kind(follow_symlinks) == stat.S_IFDIR

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._kind(follow_symlinks) == stat.S_IFREG

    def is_symlink(self) -> bool:
        return self._kind(False) == stat.S_IFLNK

    def is_junction(self) -> bool:
        return False

    def _kind(self, follow: bool) -> int:
        return stat.S_IFMT(self._files.find(self._absolute, follow=follow).mode or 0)


class Entries:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
