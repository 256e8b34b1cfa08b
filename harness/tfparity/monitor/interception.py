"""Having eager ops written down instead of run. fixtures/monitor/intercept.c is the other half."""

from collections.abc import Sequence
from typing import NamedTuple

from . import layout
from .process import text


class Execution(NamedTuple):
    """One call of TFE_Execute. A stand-in goes by its number, which is its first dimension."""

    op: str
    inputs: list[int]  # 0 for one that is no stand-in
    attrs: bytes  # a NameAttrList
    room: int  # for results
    results: range  # none if they had no room


class Interceptor:
    """While it is entered, no op that reaches TFE_Execute is run."""

    def __init__(self, shared: layout.Interception) -> None:
        self._shared = shared

    def __enter__(self) -> "Interceptor":
        self._shared.stand_ins = 0
        self.await_op("", [])
        self._shared.is_on = True
        return self

    def __exit__(self, *_: object) -> None:
        self._shared.is_on = False

    def await_op(self, op: str, dtypes: Sequence[int]) -> None:
        """Forget the executions so far, and give this op results of these TF_DataTypes."""
        shared = self._shared
        shared.awaited, shared.dtype_count, shared.execution_count = op.encode(), len(dtypes), 0
        shared.dtypes[: len(dtypes)] = dtypes

    def executions(self) -> list[Execution]:
        return [
            Execution(
                text(row.op),
                row.inputs[: row.input_count],
                bytes(memoryview(row.attrs)[: row.attrs_size]),
                row.room,
                range(row.first_result, row.first_result + row.result_count),
            )
            for row in self._shared.executions[: self._shared.execution_count]
        ]
