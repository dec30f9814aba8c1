"""The tracer providers that this process has met."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, WeakSet

if TYPE_CHECKING:  # Transcripts use the state without loading OpenTelemetry.
    from collections.abc import Callable, Sequence

    from opentelemetry import trace
    from opentelemetry.context import Context
    from opentelemetry.sdk import trace as sdk


class KnownProviders:
    def __init__(self) -> None:
        self.chosen: trace.TracerProvider | None = None
        """The one that our spans go through."""
        self.tracer: trace.Tracer | None = None
        self.serving: trace.TracerProvider | None = None
        """The one that made `tracer`."""
        self.max_value_chars: int | None = None
        """Its limit on an attribute's length."""
        self.private: sdk.TracerProvider | None = None
        self.is_private_exporting = False
        self.place_foreign_span: Callable[[Context | None, trace.SpanKind], Context | None]
        self.place_foreign_span = lambda given, _: given
        self.joined: WeakSet[sdk.TracerProvider] = WeakSet()
        """Those of the program's that have our processors."""
        self.is_for_vendor: WeakKeyDictionary[sdk.TracerProvider, bool] = WeakKeyDictionary()
        self.make_processors: Callable[[bool], Sequence[sdk.SpanProcessor]] | None = None
        self.open_spans: dict[Any, None] = {}
        """The sessions' spans that have not ended, oldest first."""
        self.process_parent: trace.SpanContext | None = None
        """In a forked child, the span that it was forked in."""
        self.has_placed_a_child = False
        """Whether a child process was started inside a step or a span of the program's."""
