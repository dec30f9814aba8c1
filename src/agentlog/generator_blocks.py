"""`contextlib.contextmanager`, for a block that the program's exceptions pass through.

contextlib assigns to the exception's `__traceback__`, which a frozen dataclass refuses.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Generator, Iterator
from types import TracebackType
from typing import Generic, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")


class GeneratorBlock(Generic[T]):
    def __init__(self, generator: Iterator[T]) -> None:
        self._generator = cast("Generator[T, None, None]", generator)

    def __enter__(self) -> T:
        return next(self._generator)

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        """Never swallows the exception."""
        try:
            self._generator.send(None) if error is None else self._generator.throw(error)
        except StopIteration:
            pass
        except BaseException as raised:
            # A generator turns a StopIteration into a RuntimeError.
            if raised is not error and not (isinstance(error, StopIteration) and raised.__cause__ is error):
                raise
        if error is not None:
            BaseException.with_traceback(error, traceback)


def contextmanager(function: Callable[P, Iterator[T]]) -> Callable[P, GeneratorBlock[T]]:
    @functools.wraps(function)
    def make(*args: P.args, **kwargs: P.kwargs) -> GeneratorBlock[T]:
        return GeneratorBlock(function(*args, **kwargs))

    return make
