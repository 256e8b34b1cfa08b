"""Writes fixtures/cuda-kernels.tsv from a CUDA build of TensorFlow. It needs no GPU and no CUDA.

pip install --no-deps --target /tmp/cuda-build tensorflow
python scripts/list_cuda_kernels.py /tmp/cuda-build
"""

import sys
from collections import defaultdict
from pathlib import Path

from tfparity import reference
from tfparity.machine.cuda_kernels import TABLE
from tfparity.machine.library import find_library
from tfparity.machine.registry import DTYPE_NAMES, Kernel, Registry

HEADING = """\
# The unlabelled kernels that a GPU has in the CUDA build of TensorFlow {version}, as that lists
# them itself. Those of the device DEFAULT serve any device that has none of its own.
# A row stands for every combination of its types. Constraints on other attributes are left out.
# scripts/list_cuda_kernels.py writes this file.
op\tdevice\ttypes\thost memory\tpriority
"""

Constraints = tuple[tuple[str, frozenset[int]], ...]


def merged(rows: set[Constraints]) -> set[Constraints]:
    """Rows that differ in one attribute become one."""
    for name in sorted({name for row in rows for name, _ in row}):
        alike: dict[Constraints, frozenset[int]] = defaultdict(frozenset)
        for row in rows:
            rest = tuple((other, frozenset() if other == name else types) for other, types in row)
            alike[rest] |= dict(row).get(name, frozenset())
        rows = {tuple((n, t or types) for n, t in rest) for rest, types in alike.items()}
    return rows


def lines(op: str, kernels: list[Kernel]) -> list[str]:
    groups: dict[tuple[str, str, int], set[Constraints]] = defaultdict(set)
    for kernel in kernels:
        if kernel.device_type in ("GPU", "DEFAULT"):
            row = tuple(sorted((name, frozenset(types)) for name, types in kernel.allowed.items()))
            host = " ".join(sorted(kernel.host_memory))
            groups[kernel.device_type, host, kernel.priority].add(row)
    return sorted(
        f"{op}\t{device}\t{' '.join(spelt(*each) for each in row)}\t{host}\t{priority}\n"
        for (device, host, priority), rows in groups.items()
        for row in merged(rows)
    )


def spelt(name: str, types: frozenset[int]) -> str:
    return f"{name}={','.join(DTYPE_NAMES[number] for number in sorted(types))}"


def main() -> None:
    library = reference.load(find_library(Path(sys.argv[1])))
    registry = Registry.parse(library.op_list(), library.all_kernels())
    if not registry.kernel_for("MatMul", {}, "GPU"):
        sys.exit(f"{sys.argv[1]} holds a CPU build.")
    rows = [line for op in sorted(registry.ops) for line in lines(op, registry.kernels(op))]
    table = Path(__file__).parent.parent / "fixtures" / TABLE
    table.write_text(HEADING.format(version=library.version) + "".join(rows))


if __name__ == "__main__":
    main()
