"""Importing the files of cases with each `assert` turned into a check.

pytest's own rewriting tells what was compared only as text, and only when an assert fails.
"""

import ast
import importlib.machinery
import marshal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Self

from ..judging.attempt import CURRENT
from ..machine.cache import remembered

_RELATIONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
_ATTEMPT = "@attempt"  # a name that no case can have


class _Rewriter(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        return [ast.fix_missing_locations(ast.copy_location(c, node)) for c in _calls(node.test)]

    def generic_visit(self, node: ast.AST) -> ast.AST:
        return node if isinstance(node, ast.expr) else super().generic_visit(node)


def _calls(condition: ast.expr) -> list[ast.stmt]:
    match condition:
        case ast.BoolOp(ast.And(), parts):
            return [call for part in parts for call in _calls(part)]
        case ast.Compare(left, [relation], [right]):
            method, arguments = "compare", [left, ast.Constant(_RELATIONS[type(relation)]), right]
            if isinstance(left, ast.Tuple):
                arguments.append(_source(left))
        case ast.Tuple() | ast.Constant(True):
            raise SyntaxError(f"the assert in line {condition.lineno} cannot fail")
        case ast.UnaryOp(ast.Not(), value):
            method, arguments = "affirm", [value, _source(condition), ast.Constant(False)]
        case _:
            method, arguments = "affirm", [condition, _source(condition), ast.Constant(True)]
    attempt = ast.Call(ast.Name(_ATTEMPT, ast.Load()), [], [])
    return [ast.Expr(ast.Call(ast.Attribute(attempt, method, ast.Load()), arguments, []))]


def _source(condition: ast.expr) -> ast.expr:
    return ast.Constant(ast.unparse(condition))


class _Loader(importlib.machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)

        def compiled() -> bytes:
            tree = _Rewriter().visit(ast.parse(source, self.path))
            return marshal.dumps(compile(tree, self.path, "exec", dont_inherit=True))

        inputs = repr([self.path, source, sys.version, sys.flags, Path(__file__).read_bytes()])
        code: CodeType = marshal.loads(remembered("cases-{}", inputs, compiled))
        return code

    def exec_module(self, module: ModuleType) -> None:
        vars(module)[_ATTEMPT] = CURRENT.get
        super().exec_module(module)


class Importer:
    """While it is entered, it imports the files in `folders`, helpers and all."""

    def __init__(self) -> None:
        self.folders: set[Path] = set()

    def __enter__(self) -> Self:
        sys.meta_path.insert(0, self)
        return self

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> Any:
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and spec.origin and (file := Path(spec.origin)).suffix == ".py":
            spec.loader = _Loader(name, spec.origin)
            return spec if file.parent in self.folders else None
        return None
