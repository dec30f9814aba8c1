"""Gives scratch copies to libraries that open files from compiled code, by changing the path they get."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from agentlog.originals import os
from agentlog.replay.playback.effects.connections import wrap
from agentlog.replay.playback.effects.scratch_files import ScratchFiles
from agentlog_instrumentors.patches import Args, Kwargs

_POLARS_FORMATS = ("csv", "parquet", "json", "ndjson", "ipc")
# The module, the function, and the position and name of its path.
WRITERS = (
    ("pyarrow.parquet", "ParquetWriter.__init__", 0, "where"),
    ("pyarrow.feather", "write_feather", 1, "dest"),
    ("pyarrow.dataset", "write_dataset", 1, "base_dir"),
    ("pyarrow.csv", "write_csv", 1, "output_file"),
    *(("polars", f"DataFrame.write_{kind}", 0, "file") for kind in _POLARS_FORMATS),
    *(("polars", f"LazyFrame.sink_{kind}", 0, "path") for kind in _POLARS_FORMATS),
)
READERS = (
    ("pyarrow.parquet", "read_table", 0, "source"),
    ("pyarrow.parquet", "ParquetFile.__init__", 0, "source"),
    ("pyarrow.feather", "read_table", 0, "source"),
    ("pyarrow.feather", "read_feather", 0, "source"),
    ("pyarrow.csv", "read_csv", 0, "input_file"),
    *(("polars", f"{verb}_{kind}", 0, "source") for verb in ("read", "scan") for kind in _POLARS_FORMATS),
)

Redirect = Callable[[str, Args, Kwargs], str | None]


def install(scratch: ScratchFiles) -> None:
    def for_writing(file: str, *_: object) -> str | None:
        return scratch.copy_for_library(file)

    def for_reading(file: str, *_: object) -> str | None:
        return scratch.existing_copy(file)

    def by_mode(file: str, args: Args, kwargs: Kwargs) -> str | None:
        mode = args[1] if args[1:] else kwargs.get("mode", "r")
        return for_reading(file) if mode in ("r", "rb") else for_writing(file)

    def for_duckdb(file: str, args: Args, kwargs: Kwargs) -> str | None:
        is_read_only = args[1] if args[1:] else kwargs.get("read_only")
        if file.startswith((":", "md:")):
            return None
        return for_reading(file) if is_read_only else scratch.copy_for_library(file, (".wal",))

    tables: dict[Redirect, Any] = {
        for_writing: WRITERS,
        for_reading: READERS,
        by_mode: [("h5py", "File.__init__", 0, "name"), ("pyarrow", "OSFile", 0, "path")],
        for_duckdb: [("duckdb", "connect", 0, "database")],
    }
    for redirect, rows in tables.items():
        for module, function, position, name in rows:
            wrap(module, function, functools.partial(_call, redirect, position, name))


def _call(
    redirect: Redirect, position: int, name: str, wrapped: Any, _: object, args: Args, kwargs: Kwargs
) -> Any:
    given = args[position] if args[position:] else kwargs.get(name)
    file = os.path.expanduser(os.fsdecode(given)) if isinstance(given, str | os.PathLike) else ""
    if not file or "://" in file or not (copy := redirect(file, args, kwargs)):
        return wrapped(*args, **kwargs)
    if args[position:]:
        return wrapped(*args[:position], copy, *args[position + 1 :], **kwargs)
    return wrapped(*args, **{**kwargs, name: copy})
