"""The symbols of ELF, PE and Mach-O files, read without loading them."""

import contextlib
import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile

from ..errors import CannotRun
from .findings import shown

MAX_BYTES = 4 * 2**30
_FORMATS = {
    b"\x7fELF": "ELF",
    b"MZ": "PE",
    b"\xcf\xfa\xed\xfe": "Mach-O",
    b"\xce\xfa\xed\xfe": "Mach-O",
    b"\xca\xfe\xba\xbe": "Mach-O",
}
_REMEDY = "Check the path, and that the file was downloaded whole."


class Import(NamedTuple):
    weak: bool
    library: str  # that it is taken from; empty where the loader takes it from any


@dataclass
class Binary:
    path: Path
    format: str
    machines: set[str]  # several in a universal Mach-O
    needs: list[str]
    search_path: list[str]
    address_of: Callable[[str], int | None]  # an export
    read: Callable[[int, int], bytes]  # so many bytes at an address, as if it were loaded
    imports: Callable[[], dict[str, Import]]
    is_assembly: bool = False  # of .NET

    def exports(self, name: str) -> bool:
        return self.address_of(name) is not None

    @property
    def platform(self) -> str:
        return f"{self.format} {'+'.join(sorted(self.machines))}"

    def runs_with(self, other: "Binary") -> bool:
        return self.format == other.format and bool(self.machines & other.machines)


def format_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise CannotRun(f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    return _FORMATS.get(start) or _FORMATS.get(start[:2])


def read_binary(path: Path) -> Binary:
    if not (path.is_file() and (kind := format_of(path))):
        raise CannotRun(f"{shown(path)} is not an ELF, PE or Mach-O file.", _REMEDY)
    if path.stat().st_size > MAX_BYTES:
        raise CannotRun(f"{path} is over the limit of {MAX_BYTES >> 30} GiB.", "Check the path.")
    with _reading(path):
        return {"ELF": _elf, "PE": _pe, "Mach-O": _mach_o}[kind](path)


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except CannotRun:
        raise
    except Exception as error:  # the parsers raise errors of every kind on a damaged file
        raise CannotRun(f"{shown(path)} is damaged: {error}.", _REMEDY) from None


def with_dependencies(library: Binary) -> list[Binary]:
    """The library, and those that it loads from its own package."""
    found = {library.path.resolve(): library}
    for binary in (queue := [library]):
        for path in _dependencies(binary):
            if path not in found:
                found[path] = read_binary(path)
                queue.append(found[path])
    return queue


def find_needed(binary: Binary, name: str) -> Path | None:
    """Beside it or on its own search path. The system's folders are not those of its users."""
    here = str(binary.path.parent)
    folders = [
        folder.replace("$ORIGIN", here).replace("${ORIGIN}", here).replace("@loader_path", here)
        for folder in (*binary.search_path, here)
    ]
    # Unlike Path.is_file, this is false for a builder's folder that may not be read here.
    places = filter(os.path.isfile, (Path(folder, name) for folder in folders))
    return next(map(Path.resolve, places), None)


def _dependencies(binary: Binary) -> Iterator[Path]:
    for name in (Path(need).name for need in binary.needs):
        if path := find_needed(binary, name):
            yield path
        elif "tensorflow" in name:  # without it, its functions would all seem to be missing
            remedy = "Audit the library in its package, with the files that it came with."
            raise CannotRun(f"{shown(binary.path)} loads {name}, which is not with it.", remedy)


def _elf(path: Path) -> Binary:
    # Not LIEF, which would take 1 GB and seconds to read all 455,000 symbols of libtensorflow_cc.
    # This asks the file's hash table for each name, as the loader does.
    elf: Any = ELFFile.load_from_path(str(path))
    sections = {section["sh_type"]: section for section in elf.iter_sections()}
    if not {"SHT_DYNAMIC", "SHT_DYNSYM"} <= sections.keys():
        raise CannotRun(
            f"{shown(path)} has no dynamic symbols.", "Give a shared library or a program."
        )
    symbols, table = sections["SHT_DYNSYM"], sections.get("SHT_GNU_HASH")
    tags = list(sections["SHT_DYNAMIC"].iter_tags())
    paths = [getattr(tag, "runpath", None) or getattr(tag, "rpath", "") for tag in tags]

    @_reading(path)
    def address_of(name: str) -> int | None:
        found = [table.get_symbol(name)] if table else symbols.get_symbol_by_name(name) or []
        return next((s["st_value"] for s in found if s and s["st_shndx"] != "SHN_UNDEF"), None)

    @_reading(path)
    def read(address: int, count: int) -> bytes:
        for offset in elf.address_offsets(address):
            elf.stream.seek(offset)
            return bytes(elf.stream.read(count))
        return b""

    @_reading(path)
    def imports() -> dict[str, Import]:
        # Only a symbol with a version says which file it is from.
        versions, needed = sections.get("SHT_GNU_versym"), sections.get("SHT_GNU_verneed")
        files = needed.iter_versions() if needed else []
        homes = {version["vna_other"]: file.name for file, named in files for version in named}
        return {
            symbol.name: Import(
                symbol["st_info"]["bind"] == "STB_WEAK",
                homes.get(versions.get_symbol(number)["ndx"], "") if homes and versions else "",
            )
            for number, symbol in enumerate(symbols.iter_symbols())
            if symbol.name and symbol["st_shndx"] == "SHN_UNDEF"
        }

    needs = [tag.needed for tag in tags if tag["d_tag"] == "DT_NEEDED"]
    folders = [folder for path in paths for folder in path.split(":") if folder]
    return Binary(path, "ELF", {elf.get_machine_arch()}, needs, folders, address_of, read, imports)


def _lief() -> Any:
    import lief  # late: it is slow to import, and ELF files do not need it

    lief.logging.disable()
    lief.disable_leak_warning()
    return lief


def _pe(path: Path) -> Binary:
    lief = _lief()
    config = lief.PE.ParserConfig()
    config.parse_reloc = config.parse_rsrc = config.parse_signature = False
    pe: Any = lief.PE.parse(path, config)
    _require_whole(path, pe and [section.offset + section.size for section in pe.sections])
    exported = {e.name: e.address for e in pe.get_export().entries} if pe.has_exports else {}
    areas = [(s.virtual_address, s.offset, s.size) for s in pe.sections]
    modules = [*pe.imports, *pe.delay_imports]
    imported = {str(e.name): Import(False, m.name) for m in modules for e in m.entries if e.name}
    needs = [module.name for module in modules]
    with warnings.catch_warnings(action="ignore"):  # .NET has numbers that LIEF has no names for
        machines = {getattr(pe.header.machine, "name", "unknown")}
    read = partial(_read, path, areas)
    is_assembly = bool(pe.data_directory(lief.PE.DataDirectory.TYPES.CLR_RUNTIME_HEADER).size)
    return Binary(path, "PE", machines, needs, [], exported.get, read, imported.copy, is_assembly)


def _mach_o(path: Path) -> Binary:
    lief = _lief()
    config = lief.MachO.ParserConfig.quick
    config.parse_dyld_exports = True
    fat: Any = lief.MachO.parse(path, config)
    parts = list(fat or [])
    _require_whole(path, [s.file_offset + s.file_size for part in parts for s in part.segments])

    def names(symbols: Any) -> dict[str, Any]:
        return {str(symbol.name).removeprefix("_"): symbol for symbol in symbols}

    first, *others = (names(part.exported_symbols) for part in parts)
    exported = {name: s.value for name, s in first.items() if all(name in o for o in others)}
    start = parts[0].fat_offset
    areas = [(s.virtual_address, start + s.file_offset, s.file_size) for s in parts[0].segments]
    needs, imported = [], {}
    for part in parts:
        needs = [need.name for need in part.libraries if need.command != need.TYPE.ID_DYLIB]
        homes = dict(enumerate(needs, 1))
        for name, symbol in names(part.imported_symbols).items():
            bits = symbol.description  # N_WEAK_REF, and the library's number in the high byte
            imported[name] = Import(bool(bits & 0x40), homes.get(bits >> 8, ""))
    machines = {part.header.cpu_type.name for part in parts}
    folders = [command.path for command in parts[0].rpaths]
    read = partial(_read, path, areas)
    return Binary(path, "Mach-O", machines, needs, folders, exported.get, read, imported.copy)


def _read(path: Path, areas: list[tuple[int, int, int]], address: int, count: int) -> bytes:
    """Each area has an address, an offset in the file and a size."""
    for start, offset, size in areas:
        if start <= address < start + size:
            with _reading(path), path.open("rb") as file:
                file.seek(offset + address - start)
                return file.read(count)
    return b""


def _require_whole(path: Path, ends: list[int] | None) -> None:
    """LIEF reads what it can of a file that is cut short, and would report the rest missing."""
    if not ends or max(ends) > path.stat().st_size:
        raise ValueError("it is incomplete")
