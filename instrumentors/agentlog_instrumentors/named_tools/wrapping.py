"""Follows imports and definitions for the patterns of AGENTLOG_TOOLS, and says which matched nothing."""

from __future__ import annotations

import atexit
import contextlib
import sys
import traceback
from types import ModuleType
from typing import Any

import wrapt

from agentlog import faults
from agentlog.capture import lifecycle
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog.journal import reader
from agentlog.values import redact_text
from agentlog_instrumentors.named_tools import patterns
from agentlog_instrumentors.named_tools.definitions import Namespace, Watcher
from agentlog_instrumentors.named_tools.patterns import Pattern
from agentlog_instrumentors.named_tools.replacements import Rebinder


class Wrapping:
    def __init__(self, wanted: list[Pattern]) -> None:
        self._patterns = wanted
        self._matched: set[Pattern] = set()
        self._hooked: set[str] = set()
        self._rebinder = Rebinder(self._on_match)
        self._watcher = Watcher(self._covers, self._binds, self._on_statement)
        self._obstacle = self._watcher.start()

    def start(self) -> None:
        sys.meta_path.insert(0, self)
        atexit.register(self._watcher.stop)  # Its callbacks would outlive the modules they use.
        recorder.state.before_close.append(self._report_unmatched)
        for module in list(sys.modules.values()):
            if type(module) is ModuleType:
                self._on_imported(module)
        for frame, _ in traceback.walk_stack(sys._getframe()):
            self._watcher.watch(frame)
        if any(word == "--multiprocessing-fork" or "forkserver import" in word for word in sys.orig_argv):
            self._watcher.expect("__mp_main__")
        elif not hasattr(sys.modules["__main__"], "__file__"):
            self._watcher.expect("__main__")

    def stop(self) -> None:
        self._patterns = []
        self._watcher.stop()
        self._rebinder.undo()
        recorder.state.before_close.remove(self._report_unmatched)
        if self in sys.meta_path:
            sys.meta_path.remove(self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """Finds nothing; it only learns that a module is about to be run."""
        if any(pattern.names_module(name) for pattern in self._patterns):
            with contained("watching an import"):
                self._watcher.expect(name)
                if name not in self._hooked:
                    # For what the watcher cannot see: compiled modules, and any under a debugger.
                    self._hooked.add(name)
                    wrapt.register_post_import_hook(self._on_imported, name)

    def _covers(self, namespace: Namespace) -> bool:
        return any(pattern.covers(namespace) for pattern in self._patterns)

    def _binds(self, name: str, is_definition: bool) -> bool:
        globs = (pattern.path[0] for pattern in self._patterns)
        return any(patterns.matches(name, glob) if is_definition else name == glob for glob in globs)

    def _on_imported(self, module: ModuleType) -> None:
        self._rebind(vars(module), is_loading=False)

    def _on_statement(self, namespace: Namespace) -> None:
        self._rebind(namespace, is_loading=True)

    def _rebind(self, namespace: Namespace, *, is_loading: bool) -> None:
        if str(namespace.get("__name__")).partition(".")[0].partition("_")[0] == "agentlog":
            return
        for pattern in self._patterns:
            with contained(f"wrapping {pattern.text}"):
                if pattern.covers(namespace):
                    self._rebinder.rebind(namespace, pattern, is_loading=is_loading)

    def _on_match(self, pattern: Pattern) -> None:
        if pattern not in self._matched:
            self._matched.add(pattern)
            note_match(pattern.text)

    def _report_unmatched(self) -> None:
        unmatched = [redact_text(each.text) for each in self._patterns if each not in self._matched]
        if not unmatched or not lifecycle.own_session().info.root:
            return
        if recorder.state.journal is not None and recorder.state.journal.launch.is_dir():
            # A child process may have matched it.
            with contextlib.suppress(reader.JournalError, OSError):
                nowhere = reader.read_excerpt(recorder.state.journal.launch).unmatched_tool_patterns()
                unmatched = [text for text in unmatched if text in nowhere]
        why = f" (the main script is not watched: {self._obstacle})" if self._obstacle else ""
        for text in unmatched:
            faults.say(f"AGENTLOG_TOOLS pattern {text!r} matched no function{why}")


def watch_imports_first() -> None:
    """A finder that was put in front of ours, as pytest's is, would hide its imports from us."""
    sys.meta_path.sort(key=lambda finder: not isinstance(finder, Wrapping))


def note_match(text: str) -> None:
    lifecycle.record_fact("matched", redact_text(text))
