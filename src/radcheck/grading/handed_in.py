"""The files of one submission, from a file, a folder or a zip, within limits of size."""

import errno
import io
import lzma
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
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError)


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
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = sorted(each for each in folders if not is_clutter(each))
        for path in (Path(parent, name) for name in sorted(names) if not is_clutter(name)):
            if path.is_file() and not path.is_symlink():
                name = PurePosixPath(path.relative_to(folder).as_posix())
                yield Entry(name, path.stat().st_size, path.read_bytes)


def _raise(error: OSError) -> None:
    raise error


def entries_in_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    def read(member: zipfile.ZipInfo) -> bytes:
        try:
            return archive.read(member)
        except DAMAGED_ZIP:
            raise OSError(
                errno.EIO, "the zip is damaged or has a password", member.filename
            ) from None

    for member in archive.infolist():
        parts = [part for part in member.filename.replace("\\", "/").split("/") if part]
        if parts and not member.is_dir() and not any(map(is_clutter, parts)):
            yield Entry(PurePosixPath(*parts), member.file_size, partial(read, member))


def read_files(entries: Iterable[Entry]) -> dict[str, bytes]:
    """All the code, and small data files.

    An `InputError` is the submission's fault. An `OSError` is that of whatever holds it.
    """
    found, has_a_bad_zip = _unpacked(entries)
    sources = [each for each in found if is_source(each.name.name)]
    data = [e for e in found if not is_source(e.name.name) and e.size <= _LARGEST_DATA_FILE]
    if len(sources) > _MOST_SOURCES or sum(each.size for each in sources) > _MOST_BYTES:
        raise InputError(
            f"There are more than {_MOST_SOURCES} files of code, or {_MOST_BYTES >> 20} MB. "
            "Hand in only this lab's, and clear a notebook's output."
        )
    if has_a_bad_zip and not sources:
        raise InputError("A zip file is damaged, too large, or has a password.")
    files = {_portable(each.name): each.read() for each in data[:_MOST_DATA_FILES] + sources}
    if len({each.upload for each in sources}) > 1:
        files[UPLOADS] = "\n".join(_portable(each.name) for each in sources).encode()
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    return {name: content for name, content in files.items() if name not in folders}


def _unpacked(entries: Iterable[Entry]) -> tuple[list[Entry], bool]:
    """A zip stands for its contents, one level deep. Also says if one could not be opened."""
    found: list[Entry] = []
    room, has_a_bad_zip = _MOST_BYTES, False
    for entry in entries:
        if entry.name.suffix.lower() != ".zip":
            found.append(entry)
        elif entry.size <= room and (members := _members(entry, room)) is not None:
            found += members
            room -= entry.size + sum(each.size for each in members)
        else:
            has_a_bad_zip = True
        if len(found) > _MOST_ENTRIES:
            raise InputError(f"There are more than {_MOST_ENTRIES} files.")
    shallow = (each for each in found if len(each.name.parts) <= _DEEPEST)
    return sorted(shallow, key=lambda each: each.upload), has_a_bad_zip


def _members(zipped: Entry, room: int) -> list[Entry] | None:
    """Read at once, to tell damage to the student's zip from damage to the class's."""
    content = zipped.read()
    try:
        members = entries_in_zip(zipfile.ZipFile(io.BytesIO(content)))
        wanted = [e for e in members if is_source(e.name.name) or e.size <= _LARGEST_DATA_FILE]
        if sum(each.size for each in wanted) > room:
            return None
        return [
            Entry(zipped.name.parent / e.name, e.size, partial(bytes, e.read()), zipped.upload)
            for e in wanted[: _MOST_ENTRIES + 1]
        ]
    except (*DAMAGED_ZIP, OSError):
        return None


def _portable(name: PurePosixPath) -> str:
    """A name that every system can write, and that cannot lead out of a folder."""

    def safe(part: str) -> str:
        return "".join(c if c.isprintable() and c not in '<>:"\\|?*' else "_" for c in part[-60:])

    return "/".join(safe(part).lstrip(".") or "_" for part in name.parts)
