"""The tracer providers that this process has met."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary, WeakSet

if TYPE_CHECKING:  # Transcripts use the state without loading OpenTelemetry.
    from collections.abc import Callable, Sequence

    from opentelemetry import trace
    from opentelemetry.sdk import trace as sdk


class KnownProviders:
    def __init__(self) -> None:
        self.chosen: trace.TracerProvider | None = None
        """The one that our spans go through."""
        self.tracer: trace.Tracer | None = None
        self.private: sdk.TracerProvider | None = None
        self.joined: WeakSet[sdk.TracerProvider] = WeakSet()
        """Those of the program's that have our processors."""
        self.is_for_vendor: WeakKeyDictionary[sdk.TracerProvider, bool] = WeakKeyDictionary()
        self.make_processors: Callable[[bool], Sequence[sdk.SpanProcessor]] | None = None
