"""Tells a system call's error from one that the program's signal handler raised while we made the call."""

from __future__ import annotations

from types import TracebackType


def is_from_system(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno is not None


class _IgnoringOSErrors:
    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> bool:
        return is_from_system(error)


ignoring_os_errors = _IgnoringOSErrors()
