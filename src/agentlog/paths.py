"""A `Path` that reaches the disk through our own `os`, whatever the program has patched."""

from __future__ import annotations

import pathlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentlog.originals import open, os

if TYPE_CHECKING:
    from pathlib import Path as Path
else:

    class Path(pathlib.PosixPath):
        """Paths made from one, by `/` or `parent`, are of this class too."""

        __slots__ = ()

        def with_segments(self, *segments):
            return type(self)(os.path.join(*segments))

        def stat(self, *, follow_symlinks=True):
            return os.stat(self, follow_symlinks=follow_symlinks)

        def lstat(self):
            return os.lstat(self)

        def exists(self):
            return os.path.exists(self)

        def is_dir(self):
            return os.path.isdir(self)

        def is_file(self):
            return os.path.isfile(self)

        def is_symlink(self):
            return os.path.islink(self)

        def resolve(self, strict=False):
            return type(self)(os.path.realpath(self, strict=strict))

        def iterdir(self) -> Iterator[Path]:
            return (self / name for name in os.listdir(self))

        def open(self, *args, **kwargs):
            return open(self, *args, **kwargs)

        def read_bytes(self):
            with open(self, "rb") as file:
                return file.read()

        def read_text(self, encoding=None, errors=None):
            with open(self, encoding=encoding, errors=errors) as file:
                return file.read()

        def mkdir(self, mode=0o777, parents=False, exist_ok=False):
            try:
                (os.makedirs if parents else os.mkdir)(self, mode)
            except OSError:
                if not (exist_ok and self.is_dir()):
                    raise

        def rmdir(self):
            os.rmdir(self)

        def unlink(self, missing_ok=False):
            try:
                os.unlink(self)
            except FileNotFoundError:
                if not missing_ok:
                    raise

        def replace(self, target):
            os.replace(self, target)
            return type(self)(target)
