"""Which files an audit reads, of the paths that it is given."""

from collections.abc import Collection
from pathlib import Path

from ..errors import CannotRun
from ..machine.archives import COMPILED, is_archive
from ..machine.search import files_under
from .declarations import Source
from .package import is_tensorflow


def files_to_audit(path: Path, suffixes: Collection[str], passed_over: list[Source]) -> list[Path]:
    """Sources with these suffixes, and compiled files other than TensorFlow's own."""

    def skip(place: Path, why: str) -> None:
        passed_over.append(Source(place, None, why))

    if path.is_file() and not is_archive(path):
        return [path]
    if not (path.is_file() or path.is_dir()):
        raise CannotRun(f"{path} is not a file or a folder.", "Check the path.")
    found = []
    for file in sorted(files_under(path, skip)):
        try:
            found += sorted(files_under(file, skip)) if is_archive(file) else [file]
        except CannotRun as error:  # only met on the way
            skip(file, error.cause)
    return [
        file
        for file in found
        if file.suffix in suffixes or (COMPILED.fullmatch(file.name) and not is_tensorflow(file))
    ]
