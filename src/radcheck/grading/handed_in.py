"""The files of one submission, from a file, a folder or a zip, within limits of size."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from radcheck.errors import InputError
from radcheck.isolation.loading import UPLOADS
from radcheck.isolation.statements import is_source

_MOST_ENTRIES, _MOST_SOURCES, _MOST_DATA_FILES, _DEEPEST = 20_000, 200, 50, 12
_LARGEST_DATA_FILE, _MOST_BYTES = 1 << 20, 64 << 20
_CLUTTER = ("__MACOSX", "__pycache__", "site-packages", "node_modules", "venv")
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, RuntimeError, NotImplementedError, EOFError)


@dataclass(frozen=True)
class Entry:
    """A file that has not been read."""

    name: PurePosixPath
    size: int
    read: Callable[[], bytes]
    upload: int = 0
    """Larger for a later upload, where that is known."""


def is_clutter(part: str) -> bool:
    return part.startswith(".") or part in _CLUTTER


def entries_in_folder(folder: Path) -> Iterator[Entry]:
    """Links are not followed: one could lead to another student's work."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(each for each in folders if not is_clutter(each))
        for path in (Path(parent, name) for name in sorted(names) if not is_clutter(name)):
            if path.is_file() and not path.is_symlink():
                name = PurePosixPath(path.relative_to(folder).as_posix())
                yield Entry(name, path.stat().st_size, path.read_bytes)


def entries_in_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        parts = [part for part in member.filename.replace("\\", "/").split("/") if part]
        if parts and not member.is_dir() and not any(map(is_clutter, parts)):
            yield Entry(PurePosixPath(*parts), member.file_size, partial(archive.read, member))


def read_files(entries: Iterable[Entry]) -> dict[str, bytes]:
    """All the code, and small data files. An `InputError` is the submission's fault."""
    try:
        found = sorted(_unpacked(entries), key=lambda each: each.upload)
        sources = [each for each in found if is_source(each.name.name)]
        data = [e for e in found if not is_source(e.name.name) and e.size <= _LARGEST_DATA_FILE]
        if len(sources) > _MOST_SOURCES or sum(each.size for each in sources) > _MOST_BYTES:
            raise InputError(
                f"There are more than {_MOST_SOURCES} files of code, or {_MOST_BYTES >> 20} MB. "
                "Hand in only this lab's, and clear a notebook's output."
            )
        files = {_portable(each.name): each.read() for each in data[:_MOST_DATA_FILES] + sources}
    except _DAMAGED_ZIP:
        raise InputError("A zip file is damaged or has a password.") from None
    if len({each.upload for each in sources}) > 1:
        files[UPLOADS] = "\n".join(_portable(each.name) for each in sources).encode()
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    return {name: content for name, content in files.items() if name not in folders}


def _unpacked(entries: Iterable[Entry]) -> Iterator[Entry]:
    """A zip stands for its contents, one level deep."""
    count = zipped = 0
    for entry in entries:
        inner: Iterable[Entry] = [entry]
        if entry.name.suffix.lower() == ".zip" and (zipped := zipped + entry.size) <= _MOST_BYTES:
            members = entries_in_zip(zipfile.ZipFile(io.BytesIO(entry.read())))
            inner = (
                Entry(entry.name.parent / e.name, e.size, e.read, entry.upload) for e in members
            )
        for each in inner:
            if (count := count + 1) > _MOST_ENTRIES:
                raise InputError(f"There are more than {_MOST_ENTRIES} files.")
            if len(each.name.parts) <= _DEEPEST:
                yield each


def _portable(name: PurePosixPath) -> str:
    """A name that every system can write, and that cannot lead out of a folder."""

    def safe(part: str) -> str:
        return "".join(c if c.isprintable() and c not in '<>:"\\|?*' else "_" for c in part[-60:])

    return "/".join(safe(part).lstrip(".") or "_" for part in name.parts)
