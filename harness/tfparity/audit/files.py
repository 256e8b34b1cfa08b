"""Which files an audit reads, of the paths that it is given."""

from collections.abc import Collection
from pathlib import Path

from ..errors import CannotRun
from ..machine.archives import COMPILED, is_archive
from ..machine.search import files_under
from .binaries import format_of
from .declarations import Source
from .package import is_tensorflow

_OTHER_DOTNET = (".fs", ".vb")  # which a C# project's folder may hold as well


def files_to_audit(path: Path, suffixes: Collection[str], passed_over: list[Source]) -> list[Path]:
    """Sources with these suffixes, and compiled files other than TensorFlow's own."""

    def skip(place: Path, why: str) -> None:
        passed_over.append(Source(place, None, why))

    def is_wanted(file: Path) -> bool:
        if not file.suffix:  # a program, perhaps
            return file.is_file() and bool(format_of(file))
        is_compiled = COMPILED.fullmatch(file.name) and not is_tensorflow(file)
        return bool(is_compiled or file.suffix.lower() in suffixes)

    def on_hidden(folder: Path) -> None:
        if any(is_archive(file) or (file.suffix and is_wanted(file)) for file in folder.rglob("*")):
            skip(folder, "it is hidden, so it is read only if it is named")

    if path.is_file() and not is_archive(path):
        return [path]
    if not (path.is_file() or path.is_dir()):
        raise CannotRun(f"{path} is not a file or a folder.", "Check the path.")
    found = []
    for file in sorted(files_under(path, skip, on_hidden)):
        try:
            found += sorted(files_under(file, skip)) if is_archive(file) else [file]
        except CannotRun as error:  # only met on the way
            skip(file, error.cause)
    for file in found:
        if file.suffix.lower() in _OTHER_DOTNET:
            skip(file, "its language is not read")
    return list(filter(is_wanted, found))
