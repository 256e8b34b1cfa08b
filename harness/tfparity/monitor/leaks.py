"""Telling objects that are lost from those that may be waiting for a finalizer."""

import contextlib
import ctypes
from collections import Counter

from .layout import Object
from .process import Process
from .table import KINDS, STRING

# An object or two may be meant to last as long as the program. A third from one place is a loop.
REPEATED = 3


def live_by_stack(process: Process) -> dict[int, int]:
    record = process.record
    if process.uses_cpp and not record.sees_free:
        return {}  # C++ frees them unseen
    # Without seeing free, the monitor cannot know that a tensor took its strings with it.
    return {
        row: stack.live
        for row, stack in enumerate(record.stacks[1 : record.stack_count + 1], 1)
        if stack.live and (record.sees_free or KINDS[stack.kind] is not STRING)
    }


def lost_by_stack(process: Process) -> Counter[int]:
    """The ended process's objects that it had no pointer to. OSError if that cannot be told."""
    import numpy as np

    from .heap import Memory

    record = process.record
    if not record.keeper:
        raise OSError("it could not be kept")
    with contextlib.closing(Memory(record.keeper)) as memory:
        table = memory.read(record.objects, record.object_slots * ctypes.sizeof(Object))
        objects = np.frombuffer(table, np.dtype(Object))
        names = [kind.name for kind in KINDS]
        is_there = (objects["inverted"] != 0) & (objects["freed"] == 0)
        graphs, sessions, contexts = (
            (~objects["inverted"][is_there & (objects["kind"] == kind)]).astype(np.int64)
            for kind in map(names.index, ("TF_Graph", "TF_Session", "TFE_Context"))
        )
        # A graph has a table of its sessions, and a context's parts point back to it.
        internal = [(graph, sessions) for graph in graphs if len(sessions)]
        internal += [(context, np.array([context])) for context in contexts]
        may_leak = np.array([kind.leaks for kind in KINDS])[objects["kind"]]
        is_live = (objects["inverted"] != 0) & (objects["references"] > 0)
        objects = objects[is_live & may_leak & (objects["inherited"] == 0)]
        objects = objects[np.argsort(~objects["inverted"])]
        addresses = (~objects["inverted"]).astype(np.int64)
        pointers = memory.pointers_to(addresses, internal) if len(addresses) else addresses

    lost = Counter(objects["made"][pointers == 0].tolist())
    if not process.uses_cpp:  # which gives references up unseen
        further = objects["references"] - np.maximum(pointers, 1)
        for row in np.flatnonzero(further > 0):
            lost[int(objects["shared"][row])] += int(further[row])
    return lost
