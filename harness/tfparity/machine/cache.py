"""Things that are made once and kept in the user's cache folder."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

from ..errors import CannotRun
from ..user_files import replace


def cached(name: str, inputs: bytes, make: Callable[[Path, Path], object]) -> Path:
    """`make(draft, final)` writes the file or folder `draft`, which is then renamed `final`.

    That way a run beside this one never sees half of it. `name` has {} for a hash of `inputs`.
    An entry that no longer matches its checksum is made again.
    """
    cache = platformdirs.user_cache_path("tfparity")
    final = cache / name.format(hashlib.sha256(inputs).hexdigest()[:16])
    checksum = cache / "checksums" / final.stem
    try:
        if not _is_whole(final, checksum):
            checksum.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                make(draft := Path(scratch, final.name), final)
                replace(checksum, _checksum(draft))
                if not _is_whole(final, checksum):  # else another run was first, and may use it
                    shutil.rmtree(final, ignore_errors=True)
                    draft.replace(final)
    except OSError as error:
        if not _is_whole(final, checksum):
            raise CannotRun(
                f"The cache folder {cache} cannot be written: {error.strerror}.",
                "Point XDG_CACHE_HOME at a folder that can.",
            ) from None
    return final


def _is_whole(entry: Path, checksum: Path) -> bool:
    return entry.exists() and checksum.exists() and _checksum(entry) == checksum.read_bytes()


def _checksum(entry: Path) -> bytes:
    digest = hashlib.sha256()
    for path in [entry, *sorted(entry.rglob("*"))]:
        if path.is_symlink():
            digest.update(os.fsencode(path.readlink()))
        elif path.is_file():
            digest.update(path.read_bytes())
    return digest.digest()


def remembered(name: str, inputs: str, compute: Callable[[], bytes]) -> bytes:
    """For what can also be computed each time, so that the `cpu` profile needs no cache."""
    with contextlib.suppress(CannotRun):
        return cached(
            name, inputs.encode(), lambda draft, _: draft.write_bytes(compute())
        ).read_bytes()
    return compute()


def sha256_of(file: Path) -> str:
    """Remembered until the file is touched, since a library of 800 MB takes seconds to read."""

    def digest() -> bytes:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").digest()

    return remembered("sha256-{}", state_of(file), digest).hex()


def state_of(file: Path) -> str:
    """Changes whenever the file is touched."""
    stat = file.stat()
    return repr([file, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns])
