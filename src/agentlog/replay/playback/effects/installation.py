"""Puts the guards in place, in one process, unless the user allows effects."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable
from typing import Any

from agentlog import settings
from agentlog.journal import store
from agentlog.originals import os
from agentlog.replay.playback.effects import compiled_libraries, connections, databases, file_hooks, processes
from agentlog.replay.playback.effects.guard import Guard
from agentlog.replay.playback.effects.overlay import Overlay
from agentlog.replay.playback.effects.scratch_files import ScratchFiles

_WATCHED = frozenset(
    (
        *file_hooks.CHANGES, *file_hooks.TEMPORARY_FILES, *connections.EVENTS, *processes.STARTS,
        *processes.SIGNALS, "sqlite3.connect",
    )
)  # fmt: skip


def install(guard: Guard, may_connect: Callable[[], bool]) -> processes.Processes:
    player = guard.player
    # The rest of a store may be the user's own files.
    real_folders = (str(settings.current().store / store.SESSIONS), *player.plan.real_folders)
    before = tempfile.tempdir
    scratch = ScratchFiles(guard, Overlay(str(player.shared.folder), real_folders, tempfile.gettempdir()))
    tempfile.tempdir = before  # The program may yet set TMPDIR.
    network, commands = connections.Connections(guard, may_connect), processes.Processes(scratch)

    def on_audit_event(event: str, args: tuple[Any, ...]) -> None:
        if event not in _WATCHED:
            return
        if event in file_hooks.CHANGES:
            file_hooks.on_change(scratch, event, args, sys._getframe().f_back)
        elif event in file_hooks.TEMPORARY_FILES:
            scratch.files.note_temporary(os.fsdecode(args[0]))
        elif event in connections.EVENTS:
            network.on_event(event, args)
        elif event != "sqlite3.connect":
            commands.on_event(event, args)
        elif sys._getframe(1).f_globals is not vars(databases):
            databases.on_connect(scratch, args[0])

    if not player.plan.allow_effects:
        file_hooks.install(scratch)
        databases.install(scratch)
        compiled_libraries.install(scratch)
        network.install()
        commands.install()
        sys.addaudithook(on_audit_event)
    return commands
