"""What the program's file operations do in a replay: they read through the overlay, and write to it."""

from __future__ import annotations

import contextlib
import errno
import stat
from collections.abc import Callable, Iterator
from typing import Any

from agentlog.originals import os
from agentlog.replay.playback.effects import overlay
from agentlog.replay.playback.effects.folder_entries import Entries, Entry
from agentlog.replay.playback.effects.guard import Guard, is_called_from
from agentlog.replay.playback.effects.overlay import Overlay, Place, failure
from agentlog.values import redact_text

Function = Callable[..., Any]
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class ScratchFiles:
    """Each operation is given the real function, and then the program's arguments."""

    def __init__(self, guard: Guard, files: Overlay) -> None:
        self.guard, self.files = guard, files
        self._folders: dict[int, str] = {}
        """By descriptor, for `dir_fd`."""
        self._reported: set[str] = set()

    def place(self, path: Any, dir_fd: int | None = None, *, follow: bool = True) -> Place | None:
        """None for a descriptor, and for what the real function will refuse."""
        try:
            text = os.fsdecode(path)
        except TypeError:
            return None
        if not text or "\0" in text:
            return None
        if not text.startswith("/"):
            base = os.getcwd() if dir_fd is None else self._folders.get(dir_fd)
            text = f"{base or os.path.realpath(f'/dev/fd/{dir_fd}')}/{text}"
        return self.files.find(text, follow=follow)

    def goes_to_scratch(self, *places: Place) -> bool:
        """For a change to these. Once the program is live, only what is in scratch stays there."""
        guarded = [each for each in places if not self.files.is_real(each.path)]
        if guarded and self.guard.is_in_live_tool():
            for place in guarded:
                self.files.uncover(place)
            return any(self.files.find(each.path, follow=False).is_covered for each in guarded)
        return any(each.is_covered for each in guarded) or (bool(guarded) and not self.guard.allows())

    def writable(self, place: Place, *, keeps_content: bool = True) -> str:
        """Where a file is written, whether or not it exists."""
        if place.mode is not None and stat.S_IFMT(place.mode) in (stat.S_IFIFO, stat.S_IFCHR, stat.S_IFBLK):
            if not place.is_covered:
                self.guard.stop(f"written to {place.path}, which is not a plain file")
            return place.location
        self._report(place)
        if place.mode is None:
            return self.files.for_creating(place)
        with self._within_limit():
            return self.files.for_changing(place, keeps_content=keeps_content)

    def copy_for_library(self, file: str, suffixes: tuple[str, ...] = ()) -> str | None:
        """For compiled code to write, with the files beside it that have these suffixes."""
        place = self.place(file)
        if place is None or not self.goes_to_scratch(place):
            return None
        if place.is_folder:
            self.guard.check(f"written into {place.path} in a way that cannot go to a scratch copy")
            return None
        if not self.files.find(os.path.dirname(place.path)).is_folder:
            return self.files.root + place.path  # The library says in its own way that it cannot open this.
        # Once there is a copy, the real database's log is not its log.
        for suffix in () if place.is_covered else suffixes:
            if (beside := self.files.find(place.path + suffix)).mode is not None:
                self.writable(beside)
        return self.writable(place)

    def existing_copy(self, path: Any) -> str | None:
        """For a command or compiled code, which cannot see the overlay."""
        with contextlib.suppress(OSError):
            place = self.place(path) if self.files.is_in_use() else None
            return place.location if place and place.is_covered and place.mode is not None else None
        return None

    def open(self, real: Function, path: Any, flags: int, mode: int = 0o777, *, dir_fd: Any = None) -> Any:
        is_reading = not flags & WRITING
        follow = not flags & (os.O_NOFOLLOW | os.O_EXCL)
        if (place := self.place(path, dir_fd, follow=follow)) is None:
            return real(path, flags, mode, dir_fd=dir_fd)
        is_refused = flags & os.O_EXCL if place.mode is not None else not flags & os.O_CREAT
        with _named(path):
            if not (is_reading or is_refused or place.is_folder) and self.goes_to_scratch(place):
                return real(self.writable(place, keeps_content=not flags & os.O_TRUNC), flags, mode)
            if not is_reading:
                place = self.files.find(place.path, follow=False)  # A live tool may have uncovered it.
            descriptor = real(place.location, flags, mode)
        if place.is_folder:
            self._folders[descriptor] = place.path
        return descriptor

    def read(self, real: Function, path: Any, *args: Any, **options: Any) -> Any:
        follow = options.get("follow_symlinks", real.__name__ not in ("lstat", "readlink"))
        place = self.place(path, options.get("dir_fd"), follow=follow) if self.files.is_in_use() else None
        if place is None or not (place.is_covered or options.get("dir_fd") is not None):
            return real(path, *args, **options)
        options.pop("dir_fd", None)
        with _named(path):
            return real(place.location, *args, **options)

    def change(self, real: Function, path: Any, *args: Any, **options: Any) -> Any:
        follow = options.get("follow_symlinks", not real.__name__.startswith("l"))
        place = self.place(path, options.get("dir_fd"), follow=follow)
        if place is None or not self.goes_to_scratch(place):
            return real(path, *args, **options)
        options.pop("dir_fd", None)
        with _named(path), self._within_limit():
            return real(self.files.for_changing(place), *args, **options)

    def create(self, real: Function, path: Any, *args: Any, dir_fd: Any = None, **options: Any) -> None:
        self._create(path, dir_fd, lambda where, at: real(where, *args, **options, dir_fd=at))

    def symlink(self, real: Function, src: Any, dst: Any, *_: Any, dir_fd: Any = None, **__: Any) -> None:
        self._create(dst, dir_fd, lambda where, at: real(src, where, dir_fd=at))

    def link(self, real: Function, src: Any, dst: Any, **options: Any) -> None:
        """Never to a real file, which a write through the link would change."""
        source = self.place(src, options.get("src_dir_fd"), follow=options.get("follow_symlinks", True))
        target = self.place(dst, options.get("dst_dir_fd"), follow=False)
        if source is None or target is None or not self.goes_to_scratch(source, target):
            return real(src, dst, **options)  # type: ignore[no-any-return]
        with _named(src), self._within_limit():
            origin = source.location if self.files.is_real(source.path) else self.files.for_changing(source)
        return self._create(target.path, None, lambda where, _: real(origin, where))

    def remove(self, real: Function, path: Any, *, dir_fd: Any = None) -> None:
        place = self.place(path, dir_fd, follow=False)
        if place is None or not self.goes_to_scratch(place):
            return real(path, dir_fd=dir_fd)  # type: ignore[no-any-return]
        with _named(path):
            self._require_removable(place, as_folder=real.__name__ == "rmdir")
            self._report(place)
            return self.files.remove(place)

    def rename(
        self, real: Function, src: Any, dst: Any, *, src_dir_fd: Any = None, dst_dir_fd: Any = None
    ) -> None:
        source, target = self.place(src, src_dir_fd, follow=False), self.place(dst, dst_dir_fd, follow=False)
        if source is None or target is None or not self.goes_to_scratch(source, target):
            real(src, dst, src_dir_fd=src_dir_fd, dst_dir_fd=dst_dir_fd)
            return
        with _named(src), self._within_limit():
            if source.mode is None:
                raise failure(errno.ENOENT, source)
            if target.path.startswith(f"{source.path}/"):
                raise failure(errno.EINVAL, source)
            if target.mode is not None and target.path != source.path:
                self._require_removable(target, as_folder=source.is_folder)
            if target.path != source.path:
                self._report(target)
                self._move(source, target)

    def listdir(self, real: Function, path: Any = None) -> Any:
        place, names = self._listing(path)
        if names is None:
            with _named(path):
                return real(place.location if place and place.is_covered else path)
        return list(map(os.fsencode, names)) if isinstance(path, bytes) else names

    def scandir(self, real: Function, path: Any = None) -> Any:
        place, names = self._listing(path)
        if place is None or (names is None and not place.is_covered):
            return real(path)
        names = self.listdir(os.listdir, path)
        folder = names[0][:0] if names and isinstance(path, int) else "." if path is None else path
        return Entries(Entry(self.files, place, folder, name) for name in names)

    def getcwd(self, real: Function) -> Any:
        return self.files.shown(real())

    def _listing(self, path: Any) -> tuple[Place | None, list[str] | None]:
        if not self.files.is_in_use():
            return None, None
        place = self.place(".", path) if isinstance(path, int) else self.place("." if path is None else path)
        return place, place and self.files.names_in(place)

    def _create(self, path: Any, dir_fd: Any, make: Callable[[Any, Any], None]) -> None:
        place = self.place(path, dir_fd, follow=False)
        if place is None or not self.goes_to_scratch(place):
            return make(path, dir_fd)
        with _named(path):
            if place.mode is not None:
                raise failure(errno.EEXIST, place)
            make(location := self.files.for_creating(place), None)
            if stat.S_ISDIR(os.lstat(location).st_mode):
                self.files.hide_real_content(place)
        return None

    def _require_removable(self, place: Place, *, as_folder: bool) -> None:
        if place.mode is None:
            raise failure(errno.ENOENT, place)
        if place.is_folder != as_folder:
            raise failure(errno.ENOTDIR if as_folder else errno.EISDIR, place)
        if as_folder and self.listdir(os.listdir, place.path):
            raise failure(errno.ENOTEMPTY, place)

    def _move(self, source: Place, target: Place) -> None:
        """Either side may be in a folder that is written for real."""
        is_real = self.files.is_real(source.path)
        location = target.path if self.files.is_real(target.path) else self.files.for_creating(target)
        if source.is_folder:
            os.makedirs(location, exist_ok=True)
            if location != target.path:
                self.files.hide_real_content(target)
            for name in self.listdir(os.listdir, source.path):
                self._move(
                    *(self.files.find(f"{each.path}/{name}", follow=False) for each in (source, target))
                )
            if is_real:
                os.rmdir(source.path)
        else:
            origin = source.location if is_real else self.files.for_changing(source)
            try:
                os.replace(origin, location)
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
                overlay.copy_file(origin, location)
                os.unlink(origin)
        if not is_real:
            self.files.remove(source)

    def _report(self, place: Place) -> None:
        if place.path not in self._reported and not is_called_from("tempfile"):
            self._reported.add(place.path)
            self.guard.player.shared.report("scratch", redact_text(place.path))

    @contextlib.contextmanager
    def _within_limit(self) -> Iterator[None]:
        try:
            yield
        except overlay.TooLarge as error:
            self.guard.stop(f"changed {error}, which is too large for a scratch copy")


@contextlib.contextmanager
def _named(path: Any) -> Iterator[None]:
    """An error names the file as the program did."""
    try:
        yield
    except OSError as error:
        if error.filename is not None and isinstance(path, str | bytes | os.PathLike):
            error.filename = os.fspath(path)
        raise
