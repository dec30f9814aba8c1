"""When one item of a batch fails, LangChain tells the sequence of every item that it failed so too."""

from __future__ import annotations

from collections import deque
from concurrent.futures import CancelledError

_MOST_REMEMBERED = 1_024
_BATCHES = ("RunnableSequence.batch", "RunnableSequence.abatch")

_link_error_ids: deque[int] = deque(maxlen=_MOST_REMEMBERED)


class Links:
    """The steps of one run of a sequence."""

    _error: BaseException | None = None

    def failed(self, error: BaseException) -> None:
        self._error = error
        _link_error_ids.append(id(error))

    def ending(self, told: BaseException) -> BaseException:
        """What ended this item: the error of its own link, or a cancellation if the one told is another's."""
        own, self._error = self._error, None
        caught_at = told.__traceback__
        if not caught_at or caught_at.tb_frame.f_code.co_qualname not in _BATCHES:
            return told
        return own or (CancelledError() if id(told) in _link_error_ids else told)
