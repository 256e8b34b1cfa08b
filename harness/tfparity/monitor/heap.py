"""The pointers that an ended process could still have followed, found in its memory.

This is LeakSanitizer's rule. All writable memory is a root, except the blocks of glibc's heaps:
one of those counts only if a pointer leads to it. So a runtime's own heap is a root, garbage
and all, which errs towards finding no leak.
"""

import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.int64]

_MAX_BYTES = 64 * 2**30
_PIECE = 16 * 2**20
_PAGE = os.sysconf("SC_PAGE_SIZE")
_ARENA_ALIGNMENT = 64 * 2**20  # of the heaps that glibc makes for other threads
_ARENA_BYTES = 2208
_CACHE = struct.Struct("64H64q")  # a thread's tcache: for each size, a count and the first block


class Region(NamedTuple):
    start: int
    stop: int
    name: str


class Memory:
    def __init__(self, pid: int) -> None:
        self.regions = _joined(_regions(pid))
        if not self.regions or sum(r.stop - r.start for r in self.regions) > _MAX_BYTES:
            raise OSError("it is too large" if self.regions else "it is gone")
        self._file = Path(f"/proc/{pid}/mem").open("rb", buffering=0)  # noqa: SIM115

    def close(self) -> None:
        self._file.close()

    def read(self, start: int, size: int) -> bytes:
        return b"".join(
            os.pread(self._file.fileno(), min(_PIECE, start + size - at), at)
            for at in range(start, start + size, _PIECE)
        )

    def pointers_to(self, addresses: Words, internal: Iterable[tuple[int, Words]]) -> Words:
        """How many pointers that can be reached hold each of these sorted addresses.

        `internal` pairs an object with the addresses that do not count in it or in its parts.
        """
        blocks = np.concatenate([np.zeros((1, 2), np.int64), *map(self._blocks, self.regions)])
        blocks[np.isin(blocks[:, 0], self._cached(blocks)), 1] *= -1
        places, values = self._candidates(blocks, addresses)
        # Node 0 is all the roots. What is in a free block does not count.
        sources, targets = _block_of(places, blocks), _block_of(values, blocks)
        targets[self._is_in_bins(places) & np.isin(values + 16, blocks[blocks[:, 1] < 0, 0])] = -1
        _drop_internal(internal, blocks, sources, targets, values)
        reached = _reach(sources, targets, len(blocks))
        held = values[reached[sources] & (sources >= 0)]
        held.sort()
        return np.searchsorted(held, addresses, "right") - np.searchsorted(held, addresses)

    def _cached(self, blocks: Words) -> list[int]:
        """The free blocks in the threads' caches, whose headers say that they are in use."""
        starts, sizes = blocks[:, 0].copy(), blocks[:, 1] - blocks[:, 0]

        def size_of(block: int) -> int:
            row = starts.searchsorted(block, "right") - 1
            return int(sizes[row]) if starts[row] == block else 0

        cached: list[int] = []
        for cache in starts[sizes == _CACHE.size + 8].tolist():
            fields = _CACHE.unpack(self.read(cache, _CACHE.size))
            for index, count in enumerate(fields[:64]):
                block = fields[64 + index]
                chain: list[int] = []
                while len(chain) < count and size_of(block) == 24 + 16 * index:
                    chain.append(block)
                    block = struct.unpack("q", self.read(block, 8))[0] ^ block >> 12
                if len(chain) == count and not block:  # else it only has a cache's size
                    cached += chain
        return cached

    def _is_in_bins(self, places: Words) -> NDArray[np.bool_]:
        """malloc points to a free block's header, which overlaps the block before it."""
        found = places % _ARENA_ALIGNMENT < _ARENA_BYTES + 64
        for start, stop, name in self.regions:
            if Path(name).name.startswith(("libc.so", "libc-")):
                found |= (start <= places) & (places < stop)
        return found

    def _blocks(self, region: Region) -> Words:
        """Each heap block's start and stop; none if this is no heap that can be walked."""
        for first, stop in self._heap_bounds(region):
            words = memoryview(self.read(first, stop - first)).cast("q")
            if (blocks := _walk(words, first)) is not None:
                return blocks
        return np.zeros((0, 2), np.int64)

    def _heap_bounds(self, region: Region) -> Iterator[tuple[int, int]]:
        """Where the first block may be, and where the last then stops."""
        if region.name == "[heap]":
            yield region.start, region.stop
        elif not region.name and region.start % _ARENA_ALIGNMENT == 0:
            arena, _, size, usable = memoryview(self.read(region.start, 32)).cast("q")
            if 0 < size <= usable <= region.stop - region.start and arena % _ARENA_ALIGNMENT < 64:
                # The heap's header ends where its arena would begin.
                header = arena % _ARENA_ALIGNMENT + _ARENA_BYTES * (0 < arena - region.start < 64)
                yield region.start + header, region.start + size

    def _candidates(self, blocks: Words, addresses: Words) -> tuple[Words, Words]:
        """The words that may be pointers of interest: where each is, and what it holds."""
        low = min([addresses[0], *blocks[1:2, 0]])
        high = max(addresses[-1], blocks[-1, 0])  # the last block is free
        places, values = [], []
        for start, stop, _ in self.regions:
            for at in range(start, stop, _PIECE):
                try:
                    words = np.frombuffer(self.read(at, min(_PIECE, stop - at)), np.int64)
                except OSError:
                    continue  # a device's memory
                where = np.flatnonzero(words)
                words = words[where]
                # Python keeps an int in digits of 30 bits.
                decoded = words >> 32 << 30 | words & (2**30 - 1)
                is_int = np.isin(decoded, addresses)
                wanted = (low <= words) & (words <= high)
                places += [at + 8 * where[wanted], at + 8 * where[is_int]]
                values += [words[wanted], decoded[is_int]]
        return np.concatenate(places), np.concatenate(values)


def _regions(pid: int) -> Iterator[Region]:
    """The writable mappings that have been touched, apart from the monitor's record."""
    region = None
    for line in Path(f"/proc/{pid}/smaps").read_text(errors="replace").splitlines():
        first, second, *rest = [*line.split(maxsplit=5), ""]
        if not first.endswith(":"):
            start, stop = (int(end, 16) for end in first.split("-"))
            wanted = second.startswith("rw") and "/tfparity-record-" not in rest[3]
            region = Region(start, stop, rest[3]) if wanted else None
        elif region and first in ("Rss:", "Swap:") and int(second):
            yield region
            region = None


def _joined(regions: Iterator[Region]) -> list[Region]:
    """The heap of a child of fork is in two mappings, once it has grown."""
    joined: list[Region] = []
    for region in regions:
        if joined and joined[-1].name == region.name == "[heap]":
            region = region._replace(start=joined.pop().start)
        joined.append(region)
    return joined


def _walk(words: memoryview, address: int) -> Words | None:
    """Follows the blocks' sizes. They must lead exactly to the end."""
    headers, at, end = [], 0, len(words)
    while at + 1 < end and (size := words[at + 1] >> 4 << 1) > 0:
        headers.append(at)
        at += size
    if not headers or not end - 2 <= at <= end:  # an old heap ends in a marker of two words
        return None
    starts = np.array([*headers, at], np.int64)
    # A block's header says whether the one before it is in use. The last block is the free top.
    in_use = np.append(np.frombuffer(words, np.int64)[starts[1:-1] + 1] & 1, 0)
    first, stop = address + starts[:-1] * 8 + 16, address + starts[1:] * 8 + 8
    return np.column_stack([first, np.where(in_use, stop, -stop)])


def _block_of(addresses: Words, blocks: Words) -> Words:
    """Each one's row in `blocks`: 0 outside them, and -1 in a free one, whose stop is negative."""
    rows = np.searchsorted(blocks[:, 0], addresses, "right") - 1
    stops = blocks[rows, 1]
    return np.where(addresses < abs(stops), np.where(stops < 0, -1, rows), 0)


def _drop_internal(
    internal: Iterable[tuple[int, Words]],
    blocks: Words,
    sources: Words,
    targets: Words,
    values: Words,
) -> None:
    """An object's parts are the blocks that it points to."""
    order = np.argsort(sources, kind="stable")
    bounds = np.searchsorted(sources[order], np.arange(len(blocks) + 1))

    def pointers_in(block: int) -> Words:
        return order[bounds[block] : bounds[block + 1]]

    for address, ignored in internal:
        [block] = _block_of(np.array([address]), blocks)
        if block > 0:
            parts = {block, *targets[pointers_in(block)].tolist()} - {0, -1}
            pointers = np.concatenate([pointers_in(part) for part in parts])
            sources[pointers[np.isin(values[pointers], ignored)]] = -1


def _reach(sources: Words, targets: Words, nodes: int) -> NDArray[np.bool_]:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    edges = (sources >= 0) & (targets > 0)
    graph = csr_array((np.ones(edges.sum()), (sources[edges], targets[edges])), (nodes, nodes))
    reached = np.zeros(nodes, np.bool_)
    reached[breadth_first_order(graph, 0, return_predecessors=False)] = True
    return reached
