"""A library's version, read without loading it."""

import importlib.metadata
import re
import struct

from .binaries import Binary

_VERSION = re.compile(r"\d+\.\d+\.\d+")
_PROLOGUE = 32  # bytes, in which TF_Version has put its string's address in the result


def version_of(loaded: list[Binary]) -> str:
    """What TF_Version would return; failing that, from the file's name or its wheel's metadata."""
    for binary in loaded:
        if (start := binary.address_of("TF_Version")) is not None:
            code = binary.read(start, _PROLOGUE)
            for address in filter(None, (_x86_result(code, start), _arm_result(code, start))):
                text = binary.read(address, 64).partition(b"\0")[0].decode("ascii", "replace")
                if re.fullmatch(rf"{_VERSION.pattern}[\w.+-]*", text):
                    return text
    library = loaded[0].path
    if numbers := _VERSION.search(library.name):
        return numbers[0]
    sites = [str(folder.parent) for folder in library.parents[:2] if folder.name == "tensorflow"]
    for name in ("tensorflow_cpu", "tensorflow", "tf_nightly_cpu", "tf_nightly"):
        for wheel in importlib.metadata.distributions(name=name, path=sites):
            return wheel.version
    return ""


def _x86_result(code: bytes, start: int) -> int | None:
    """`lea rax, [rip + distance]`"""
    found = re.search(rb"\x48\x8d\x05(.{4})", code, re.S)
    return start + found.end() + int.from_bytes(found[1], "little", signed=True) if found else None


def _arm_result(code: bytes, start: int) -> int | None:
    """`adrp x0, page`, and then `add x0, x0, offset`"""
    page = None
    for number, (word,) in enumerate(struct.iter_unpack("<I", code[: len(code) & ~3])):
        if word & 0x9F00001F == 0x90000000:
            pages = (word >> 5 & 0x7FFFF) << 2 | word >> 29 & 3
            page = ((start + 4 * number >> 12) + pages - (pages >> 20 << 21)) << 12
        elif page is not None and word & 0xFFC003FF == 0x91000000:
            return int(page + (word >> 10 & 0xFFF))
    return None
