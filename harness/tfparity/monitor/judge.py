"""Which of the things that a record holds are faults."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..results.watch import CallFinding
from .layout import Sighting, Sizing
from .process import Process, text
from .table import FREE, KINDS, LOAN, MEMORY, OPERATION, STRING

_DESCRIPTION = "TF_OperationDescription"
_TF_STRING, _TSTRING_BYTES = 7, 24  # TF_DataTypeSize says 0, so the library checks nothing


class Judge:
    """Of one process. Each row is judged once; after that, only a fault's count is followed."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self._sightings = self._sizings = 0
        self._faults: list[tuple[Sighting | Sizing, CallFinding]] = []
        self._blamed: set[int] = set()  # addresses
        self._unread: dict[int, int] = {}  # as reported, by stack
        self._unread_total = 0

    def new_faults(self, sightings: int, sizings: int) -> Iterator[CallFinding]:
        """Up to these rows, whose modules the process must have read."""
        record = self.process.record
        while self._sightings < sightings and record.sightings[self._sightings + 1].count:
            self._sightings += 1
            seen = record.sightings[self._sightings]
            if found := self._judge_sighting(seen):
                self._faults.append((seen, found))
                if seen.ends or KINDS[seen.kind] is not MEMORY:  # a second free may yet follow
                    self._blamed.add(seen.address)
        while self._sizings < sizings and record.sizings[self._sizings + 1].count:
            self._sizings += 1
            sizing = record.sizings[self._sizings]
            if found := self._judge_sizing(sizing):
                self._faults.append((sizing, found))
        for row, found in self._faults:
            if (count := row.count) > found.count:
                address = f"{row.address:#x}" if isinstance(row, Sighting) else ""
                yield replace(found, count=count - found.count, address=address)
                found.count = count

    def unread_failures(self) -> Iterator[CallFinding]:
        """Only for a process that is idle or has ended: a busy one may be about to read them."""
        record = self.process.record
        if record.unread == self._unread_total or self.process.uses_cpp:
            return
        self._unread_total = record.unread
        for row in range(1, record.stack_count + 1):
            stack = record.stacks[row]
            new = stack.unread - self._unread.get(row, 0)
            if new:
                self._unread[row] = stack.unread
            if new > 0:
                message = (
                    f"{self.process.function(row)} failed, and its status was never read. "
                    f"It had code {stack.code}: {text(stack.message)}"
                )
                events = {"failed": row, "dropped": stack.dropped}
                yield self.finding("unread-status", row, "TF_Status", message, events, new)

    def finding(
        self, kind: str, stack: int, object_: str, message: str, events: dict[str, int], count: int
    ) -> CallFinding:
        return CallFinding(
            symbol=self.process.function(stack),
            severity="error",
            kind=kind,
            message=message,
            object=object_,
            count=count,
            program=self.process.program,
            events=tuple(self.process.event(what, row) for what, row in events.items() if row),
        )

    def _judge_sizing(self, sizing: Sizing) -> CallFinding | None:
        width = _TSTRING_BYTES if sizing.dtype == _TF_STRING else sizing.width
        if sizing.room >= width:
            return None
        needed = f"{sizing.elements * width:,}" if sizing.elements < 2**63 else "more than 2**63"
        message = (
            f"{self.process.function(sizing.stack)} was given {sizing.length:,} bytes for a "
            f"TF_Tensor that needs {needed}, at {width} an element."
        )
        events = {"called": sizing.stack}
        return self.finding("short-buffer", sizing.stack, "TF_Tensor", message, events, 0)

    def _judge_sighting(self, seen: Sighting) -> CallFinding | None:
        if seen.kind == seen.expected and not (seen.ended or seen.holder or seen.owner_gone):
            return None
        function, kind = self.process.function(seen.stack), KINDS[seen.kind]
        verdict = self._judge_free(seen) if function == FREE else self._judge_call(seen)
        if verdict is None:
            return None
        fault, complaint = verdict
        if kind in (MEMORY, LOAN):
            if fault == "use-after-delete":
                events = {"called": seen.stack, "lent": seen.made, "freed": seen.ended}
                message = f"{function} was given an earlier tensor's memory, which had been freed."
                return self.finding(fault, seen.stack, "TF_Tensor", message, events, 0)
            events = {"again": seen.stack, "first": seen.ended, "lent": seen.made}
            message = (
                f"The memory that was given to {self.process.function(seen.made)} {complaint}."
            )
            return self.finding(fault, seen.made, "TF_Tensor", message, events, 0)
        events = {"called": seen.stack, "held by": seen.holder, "made": seen.made}
        events["finished" if kind.name == _DESCRIPTION else "deleted"] = seen.ended
        if fault == "use-after-owner":
            events |= {"owner made": seen.owner_made, "owner deleted": seen.owner_ended}
        message = f"{function} was given a {kind.name} {complaint}."
        return self.finding(fault, seen.stack, kind.name, message, events, 0)

    def _judge_free(self, seen: Sighting) -> tuple[str, str] | None:
        """libc's free was called, with no delete function before it."""
        kind = KINDS[seen.kind]
        if seen.freed and seen.address in self._blamed:
            return None  # the end of a double delete that has been reported
        if seen.freed and kind in (MEMORY, LOAN):
            return "deallocator-twice", "was freed twice"
        if seen.freed:
            return "double-delete", "that had been deleted already"
        by_library = self.process.uses_cpp or self.process.called_by_library(seen.stack)
        if by_library or kind in (MEMORY, LOAN, STRING):
            return None
        return "wrong-delete", "to delete, which has a function of its own for that"

    def _judge_call(self, seen: Sighting) -> tuple[str, str] | None:
        kind, uses_cpp = KINDS[seen.kind], self.process.uses_cpp
        if seen.kind != seen.expected:
            # These may be what is left of something else that was at the same address.
            in_doubt = kind in (MEMORY, STRING) or (seen.ended and not seen.freed)
            if in_doubt or (kind is OPERATION and (seen.owner_gone or not seen.owner_made)):
                return None
            fault = "wrong-delete" if seen.ends else "wrong-type"
            return fault, f"in place of a {KINDS[seen.expected].name}"
        if (uses_cpp or kind is STRING) and not seen.freed and (kind.counted or not seen.holder):
            return None  # C++ may hold a reference, or have made another object here
        if seen.ended and kind is LOAN:
            return "deallocator-twice", "had its deallocator called twice"
        if seen.ended and kind.name == _DESCRIPTION:
            return "use-after-finish", "that had been finished"
        if seen.ended and seen.ends:
            return "double-delete", "that had been deleted already"
        if seen.ended:
            return "use-after-delete", "that had been deleted"
        if seen.holder and not seen.pinned:
            holder = self.process.function(seen.holder)
            return "deleted-in-use", f"that {holder} was using on another thread"
        # Deleting does not reach the owner, and finalizers run in any order.
        reaches_owner = kind.needs_owner and (not seen.ends or kind.name == _DESCRIPTION)
        if seen.owner_gone and not seen.owner_pinned and reaches_owner:
            return "use-after-owner", f"whose {kind.owner} had been deleted"
        return None
