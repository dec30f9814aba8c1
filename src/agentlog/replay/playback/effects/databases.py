"""Gives the program a scratch copy of each SQLite or dbm file that it opens."""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

import wrapt

from agentlog.originals import os
from agentlog.replay.playback.effects import file_hooks
from agentlog.replay.playback.effects.overlay import MAX_COPY_BYTES
from agentlog.replay.playback.effects.scratch_files import Function, ScratchFiles

# What each library adds to the name that it is given. A write-ahead log holds committed data.
SQLITE_SUFFIXES = ("-wal", "-journal")
DBM_SUFFIXES = (".db", ".dir", ".pag")
_OK, _DENY, _ATTACH = 0, 1, 24


def install(scratch: ScratchFiles) -> None:
    def replace(name: str, operation: Function, module: ModuleType) -> None:
        own = functools.partial(operation, scratch)
        file_hooks.rebind([file_hooks.Substitute(getattr(module, name), own, module.__name__)])

    for module, name, operation in (
        ("sqlite3.dbapi2", "connect", _connect),
        ("dbm.gnu", "open", _open_dbm),
        ("dbm.ndbm", "open", _open_dbm),
    ):
        wrapt.register_post_import_hook(functools.partial(replace, name, operation), module)


def on_connect(scratch: ScratchFiles, database: Any) -> None:
    """For a `sqlite3.Connection` that the program makes directly."""
    place = scratch.place(_file_of(database))
    if place is not None and not scratch.files.is_real(place.path):
        scratch.guard.check(f"opened {place.path} without sqlite3.connect, and so without a scratch copy")


def _connect(scratch: ScratchFiles, real: Function, database: Any, *args: Any, **kwargs: Any) -> Any:
    file = _file_of(database)
    if scratch.guard.is_in_live_tool():
        return real(database, *args, **kwargs)
    place = scratch.place(file) if "mode=ro" in os.fsdecode(database) else None
    is_only_read = place is not None and place.mode and os.path.getsize(place.location) > MAX_COPY_BYTES
    if file and not is_only_read and (copy := scratch.copy_for_library(file, SQLITE_SUFFIXES)):
        is_plain = file == os.fsdecode(database)
        database = copy if is_plain else f"file:{quote(copy)}?{urlsplit(os.fsdecode(database)).query}"
    connection = real(database, *args, **kwargs)
    connection.set_authorizer(functools.partial(_authorize, scratch))
    return connection


def _open_dbm(scratch: ScratchFiles, real: Function, file: Any, *args: Any) -> Any:
    return real(scratch.copy_for_library(os.fsdecode(file), DBM_SUFFIXES) or file, *args)


def _file_of(database: Any) -> str:
    """Empty for a database in memory."""
    text = os.fsdecode(database)
    # Most builds of SQLite read a URI without being asked to.
    if text.startswith("file:"):
        address = urlsplit(text)
        text = "" if parse_qs(address.query).get("mode") == ["memory"] else unquote(address.path)
    return "" if text == ":memory:" else text


def _authorize(scratch: ScratchFiles, action: int, database: str | None, *_: object) -> int:
    """SQLite opens the file of an ATTACH or a VACUUM INTO by itself. A parameter has no name here."""
    if action != _ATTACH or (database is not None and not _file_of(database)):
        return _OK
    place = scratch.place(database)
    if place is None or not scratch.files.is_real(place.path):
        try:
            scratch.guard.check(f"attached {database or 'a database'}, which cannot go to a scratch copy")
        except BaseException:
            return _DENY
    return _OK
