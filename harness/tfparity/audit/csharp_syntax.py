"""A C# file as a syntax tree."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tree_sitter_c_sharp
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from .declarations import Source

LANGUAGE = Language(tree_sitter_c_sharp.language())
_TYPES = [f"{kind}_declaration" for kind in ("class", "struct", "record", "enum", "delegate")]
_QUERY = Query(
    LANGUAGE,
    f"[{' '.join(f'({kind})' for kind in _TYPES)}] @type (using_directive) @using"
    " (ERROR) @error (attribute) @attribute (file_scoped_namespace_declaration) @namespace"
    ' (modifier "extern") @extern',
)


@dataclass(frozen=True)
class Syntax:
    """A node, with the file that it is in."""

    node: Node
    file: "File"

    @property
    def kind(self) -> str:
        return self.node.type

    @property
    def text(self) -> str:
        return " ".join((self.node.text or b"").decode().split())

    @property
    def name(self) -> str:
        return name.text.lstrip("@") if (name := self.field("name")) else ""

    @property
    def modifiers(self) -> set[str]:
        return {child.text for child in self.children("modifier")}

    def field(self, name: str) -> "Syntax | None":
        child = self.node.child_by_field_name(name)
        return Syntax(child, self.file) if child else None

    def children(self, *kinds: str) -> list["Syntax"]:
        """Those of these kinds; by default all but comments and directives."""
        return [
            Syntax(child, self.file)
            for child in self.node.named_children
            if (child.type in kinds if kinds else not child.is_extra)
        ]

    def inside(self, *path: str) -> list["Syntax"]:
        """The descendants that are reached through these kinds in turn."""
        found = [self]
        for kind in path:
            found = [child for parent in found for child in parent.children(kind)]
        return found

    def ancestors(self) -> Iterator["Syntax"]:
        node = self.node
        while node.parent:
            node = node.parent
            yield Syntax(node, self.file)

    @functools.cached_property
    def scope(self) -> list[str]:
        """The namespaces and types around it, outermost first."""
        around = [a for a in self.ancestors() if a.kind in (*_TYPES, "namespace_declaration")]
        around += [found for found in self.file.all("namespace") if found not in around]
        return [part for found in reversed(around) for part in found.name.split(".")]

    def source(self, text: str) -> Source:
        name = (self.field("name") or self).node
        row, offset = name.start_point  # in bytes
        before = self.file.text[name.start_byte - offset : name.start_byte].decode()
        width = len((name.text or b"").partition(b"\n")[0].decode())
        return Source(self.file.path, row + 1, text, (len(before) + 1, len(before) + 1 + width))


class File:
    def __init__(self, path: Path, text: bytes) -> None:
        self.path, self.text = path, text
        captures = QueryCursor(_QUERY).captures(Parser(LANGUAGE).parse(text).root_node)
        self._found = {
            capture: [Syntax(node, self) for node in sorted(nodes, key=lambda n: n.start_byte)]
            for capture, nodes in captures.items()
        }

    def all(self, capture: str) -> list[Syntax]:
        return self._found.get(capture, [])


def attribute(owner: Syntax, *names: str, target: str = "") -> Syntax | None:
    """The first attribute with one of these names. `target` is as in `[return: ...]`."""
    for group in owner.children("attribute_list"):
        given = "".join(t.text for t in group.children("attribute_target_specifier")).rstrip(": ")
        for found in group.children("attribute"):
            if attribute_name(found) in names and (given == "return") == (target == "return"):
                return found
    return None


def attribute_name(found: Syntax) -> str:
    return last_word(found.field("name")).removesuffix("Attribute")


def argument(found: Syntax | None, name: str = "") -> Syntax | None:
    """An attribute's argument with this name; by default its first."""
    given = found.inside("attribute_argument_list", "attribute_argument") if found else []
    return next((a.children()[-1] for a in given if not name or a.name == name), None)


def last_word(found: Syntax | None) -> str:
    return found.text.rpartition(".")[2].strip() if found else ""
