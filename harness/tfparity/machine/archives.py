"""Jars, wheels, NuGet packages and release archives, unpacked once into the user's cache."""

import json
import os
import posixpath
import re
import shutil
import stat
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import platformdirs

from ..errors import CannotRun
from .cache import sha256_of

MAX_BYTES = 16 * 2**30  # of all its members, unpacked
MAX_MEMBERS = 500_000
COMPILED = re.compile(r".+\.(so(\.\d+)*|dylib|jnilib|dll|exe|pyd|node)", re.I)
_ZIPS = (".jar", ".war", ".aar", ".whl", ".nupkg", ".zip")
_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
# Only what tfparity reads is kept: compiled files, archives, and these. A program has no suffix.
_ALSO_KEPT = re.compile(r"(.*/)?(include/.*|[^./]+)|.*\.(h|cs|csproj|fs|vb)", re.I)
_origins: dict[Path, Path] = {}  # the archive that each folder was unpacked from


def is_archive(path: Path) -> bool:
    return _is_packed(path.name) and path.is_file()


def _is_packed(name: str) -> bool:
    return name.lower().endswith(_ZIPS + _TARS)


def as_named(path: Path) -> Path:
    """A file that was unpacked is `ARCHIVE!/MEMBER` to the user."""
    for folder, archive in _origins.items():
        if path.is_relative_to(folder):
            return Path(f"{archive}!", path.relative_to(folder))
    return path


def unpacked(archive: Path) -> Path:
    """The folder with its libraries, headers and C# sources, and those of archives within it."""
    cache = platformdirs.user_cache_path("tfparity").resolve() / "unpacked"
    try:
        entry = cache / sha256_of(archive)[:16]
    except OSError as error:
        raise CannotRun(f"{archive} cannot be read: {error.strerror}.", "Check the path.") from None
    try:
        if not _is_whole(entry):
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                draft = Path(scratch, "entry")
                _Unpacking(archive).unpack(archive, draft / "files")
                (draft / "sizes.json").write_text(json.dumps(_sizes(draft / "files")))
                if not _is_whole(entry):  # else another run was first, and may use it
                    shutil.rmtree(entry, ignore_errors=True)
                    draft.replace(entry)
    except OSError as error:
        if not _is_whole(entry):
            raise CannotRun(
                f"{archive} cannot be unpacked into {cache}: {error.strerror}.",
                "Point XDG_CACHE_HOME at a folder that can be written and has room.",
            ) from None
    _origins[entry / "files"] = archive
    return entry / "files"


def _is_whole(entry: Path) -> bool:
    """By sizes, since the cache's usual checksum would read a gigabyte on every run."""
    try:
        return bool(json.loads((entry / "sizes.json").read_text()) == _sizes(entry / "files"))
    except (OSError, ValueError):
        return False


def _sizes(root: Path) -> dict[str, int]:
    start = len(str(root))
    files = (f"{folder}/{name}" for folder, _, names in os.walk(root) for name in names)
    return {file[start:]: os.lstat(file).st_size for file in files}


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None  # for a regular file
    link: str = ""  # the target, from the archive's root


class _Unpacking:
    """Writes only regular files, and then links straight to them, so nothing leads outside."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive
        self._bytes = self._members = 0

    def unpack(self, archive: Path, folder: Path, nested: bool = False) -> None:
        folder.mkdir(parents=True)
        try:
            self._write(archive, folder, nested)
        except CannotRun:
            raise
        except Exception as error:  # each format and compression has errors of its own
            # gzip and bz2 report damage with no errno. Any other is the disk's.
            is_clash = isinstance(error, FileExistsError | NotADirectoryError | IsADirectoryError)
            if isinstance(error, OSError) and error.errno and not is_clash:
                raise
            why = "two of its members have one name" if is_clash else str(error)
            why = why.partition("\n")[0].rstrip(":") or "it is cut short"
            remedy = "Check that the file was downloaded whole."
            what = f"{folder.name} in {self._archive}" if nested else self._archive
            raise CannotRun(f"{what} is damaged: {why}.", remedy) from None

    def _write(self, archive: Path, folder: Path, nested: bool) -> None:
        files, links = set(), {}
        for member in _members(archive):
            self._count(member)
            name = self._inside(member.name, member.name)
            if member.link:
                links[name] = member.link
            elif member.open and _is_kept(name) and (content := member.open()):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with content, (folder / name).open("wb") as file:
                    shutil.copyfileobj(content, file, 2**20)
                files.add(name)
        for name in sorted(filter(_is_packed, files)):
            if nested:
                raise self._refusal("has archives within archives within it")
            packed = (folder / name).replace(folder.with_name(f"nested-{Path(name).name}"))
            self.unpack(packed, folder / name, nested=True)
            packed.unlink()
        # A link with no suffix is to a folder or a program, which is read where it is.
        for name in (name for name in links if _is_kept(name) and Path(name).suffix):
            target = name
            for _ in range(40):  # as many as Linux follows
                target = self._inside(links.get(target, target), name)
            if target in files and not _is_packed(target):
                _link(folder / name, folder / target)

    def _count(self, member: _Member) -> None:
        self._bytes += member.size
        self._members += 1
        if self._bytes > MAX_BYTES:
            raise self._refusal(f"unpacks to over the limit of {MAX_BYTES >> 30} GiB")
        if self._members > MAX_MEMBERS:
            raise self._refusal(f"has over the limit of {MAX_MEMBERS:,} members")

    def _inside(self, path: str, member: str) -> str:
        plain = posixpath.normpath(path.replace("\\", "/"))
        if plain.partition("/")[0] in ("", "..") or (":" in plain and _is_kept(plain)):
            raise self._refusal(f"has a member that leads outside it, {member!r}")
        return plain

    def _refusal(self, why: str) -> CannotRun:
        remedy = "If you trust it, unpack it yourself and name the folder."
        return CannotRun(f"{self._archive} {why}.", remedy)


def _is_kept(name: str) -> bool:
    return bool(COMPILED.fullmatch(name) or _ALSO_KEPT.fullmatch(name) or _is_packed(name))


def _link(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(os.path.relpath(target, path.parent))
    except OSError:  # Windows asks for a privilege
        path.hardlink_to(target)


def _members(archive: Path) -> Iterator[_Member]:
    return _zip_members(archive) if archive.name.lower().endswith(_ZIPS) else _tar_members(archive)


def _zip_members(archive: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(archive) as packed:
        for info in packed.infolist():
            name = info.filename
            if stat.S_ISLNK(info.external_attr >> 16):
                with packed.open(info) as content:
                    yield _Member(name, 0, None, _beside(name, content.read(4096).decode()))
            elif not info.is_dir():
                yield _Member(name, info.file_size, partial(packed.open, info))


def _tar_members(archive: Path) -> Iterator[_Member]:
    with tarfile.open(archive) as packed:
        for info in packed:
            link = _beside(info.name, info.linkname) if info.issym() else info.linkname
            read = partial(packed.extractfile, info) if info.isfile() else None
            yield _Member(info.name, info.size, read, link)
        # The compression's checksum is at the very end, which tarfile stops short of.
        if packed.fileobj:
            packed.fileobj.read(2**24)


def _beside(name: str, target: str) -> str:
    return posixpath.join(posixpath.dirname(name), target)
