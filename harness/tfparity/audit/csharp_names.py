"""What a name means at a place in a C# project."""

import functools
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..user_files import read_bytes
from .csharp_builds import Build
from .csharp_syntax import File, Syntax
from .declarations import Source

MAX_BYTES = 16 * 2**20
# These only choose which files to parse: most of a binding is generated code that is not needed.
_MAY_DECLARE = re.compile(rb"(?:class|struct|enum|record)\s+(?:(?:struct|class)\s+)?@?(\w+)")
_MAY_MATTER = re.compile(rb"DllImport|LibraryImport|DefaultCharSet|extern\s|delegate |global using")
_IMPORT = re.compile(rb"DllImport|LibraryImport")
_LOOKUP = re.compile(rb"GetExport|GetProcAddress|dlsym")


class Sources:
    """The files, each parsed only if it is needed, and only once for builds that read it alike."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._texts = {path: _utf8(read_bytes(path, MAX_BYTES)) for path in paths}
        self._parse = functools.cache(File)
        self.essential = [path for path, text in self._texts.items() if _MAY_MATTER.search(text)]
        self._unbuilt = {path: _lines_of_imports(self._texts[path]) for path in self.essential}
        self.mentions: dict[str, list[Path]] = defaultdict(list)
        for path, text in self._texts.items():
            for name in set(_MAY_DECLARE.findall(text)):
                self.mentions[name.decode()].append(path)

    def parse(self, path: Path, build: Build) -> File:
        text = build.preprocess(self._texts[path])
        if self._unbuilt.get(path):
            self._unbuilt[path] -= _lines_of_imports(text)
        return self._parse(path, text)

    def unread(self) -> Iterator[Source]:
        """What the builds so far cannot have shown."""
        for path, text in self._texts.items():
            if b"\0" in text:
                yield Source(
                    path, None, "it has zero bytes, so it may not be text in a known encoding"
                )
            if b"TF" in text and _LOOKUP.search(text):
                yield Source(path, None, "it looks functions up at run time")
            for line in sorted(self._unbuilt.get(path, ())):
                yield Source(path, line, "#if leaves it out of each build that was read")


class Project:
    """The sources as one build sees them."""

    def __init__(self, sources: Sources, build: Build) -> None:
        self.files: dict[Path, File] = {}
        self._sources, self._build = sources, build
        self._types: dict[str, list[Syntax]] = defaultdict(list)
        for path in sources.essential:
            self._parse(path)
        usings = (using for file in self.files.values() for using in file.all("using"))
        self._global_usings = [using for using in usings if using.text.startswith("global ")]

    def alias(self, name: str, place: Syntax) -> Syntax | None:
        """The type that `using name = ...` makes it stand for."""
        return next((u.children()[-1] for u in self._usings(place) if u.name == name), None)

    def scopes(self, place: Syntax) -> Iterator[list[str]]:
        """The prefixes that a name may have at this place, in groups, the nearest first."""
        around = [".".join([*place.scope[:depth], ""]) for depth in range(len(place.scope), -1, -1)]
        yield from ([prefix] for prefix in around)
        opened = [using.children()[-1].text for using in self._usings(place) if not using.name]
        yield [f"{prefix}{name.removeprefix('global::')}." for prefix in around for name in opened]

    def lookup(self, name: str, place: Syntax) -> list[Syntax]:
        """A type's declarations: several if it is partial or ambiguous, none if it is elsewhere."""
        for prefixes in self.scopes(place):
            if found := [part for p in dict.fromkeys(prefixes) for part in self.declared(p + name)]:
                return found
        return []

    def declared(self, full_name: str) -> list[Syntax]:
        for path in self._sources.mentions.get(full_name.rpartition(".")[2], []):
            self._parse(path)
        return self._types.get(full_name, [])

    def enums(self, prefix: str) -> list[Syntax]:
        """Every enum whose name starts so, in either case."""
        for name in self._sources.mentions:
            if name.upper().startswith(prefix):
                self.declared(name)
        types = (part for parts in self._types.values() for part in parts)
        return [
            t for t in types if t.kind == "enum_declaration" and t.name.upper().startswith(prefix)
        ]

    def _usings(self, place: Syntax) -> list[Syntax]:
        around = {ancestor.node for ancestor in place.ancestors()}
        own = [using for using in place.file.all("using") if using.node.parent in around]
        return [
            using for using in [*reversed(own), *self._global_usings] if using.node not in around
        ]

    def _parse(self, path: Path) -> None:
        if path not in self.files:
            self.files[path] = self._sources.parse(path, self._build)
            for found in self.files[path].all("type"):
                if not found.children("type_parameter_list"):
                    self._types[".".join([*found.scope, found.name])].append(found)


def _lines_of_imports(text: bytes) -> set[int]:
    return {number for number, line in enumerate(text.splitlines(), 1) if _IMPORT.search(line)}


def _utf8(data: bytes) -> bytes:
    """Visual Studio also saves UTF-16, and legacy code pages, which matter only in comments."""
    # Like JSON, a source starts in ASCII, so its first bytes tell even with no byte-order mark.
    return data.decode(json.detect_encoding(data), "replace").encode()
