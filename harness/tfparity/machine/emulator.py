"""Compiling the emulated GPU, once, into the user's cache folder."""

import platform
from collections.abc import Callable
from importlib import resources
from pathlib import Path

from ..contract import protos
from ..errors import CannotRun
from . import cuda_kernels
from .cache import cached, state_of
from .compiler import compile_shared
from .library import find_frameworks, find_headers
from .registry import Kernel, Registry

PLUGIN_HEADER = "tensorflow/c/experimental/stream_executor/stream_executor.h"


def build_emulator(library: Path, registry: Callable[[], Registry]) -> Path:
    """`registry` gives the library's. It is asked only if the emulator is not there yet."""
    headers = find_headers(library, PLUGIN_HEADER)
    if headers is None:
        raise CannotRun(
            "The library came without the PluggableDevice header.",
            "Install tfparity's cpu extra, whose headers serve other builds too.",
        )
    fixtures = Path(str(resources.files("tfparity.fixtures")))
    sources = [fixtures / "emulated_gpu.c", fixtures / "emulated_kernels.c"]
    # Linked to by their sonames, so that the plugin finds the C API however that was loaded.
    linked = [library, *find_frameworks(library)]

    def build(draft: Path, _: Path) -> None:
        draft.with_name("kernel_table.h").write_text(kernel_table(registry()))
        compile_shared("it", [f"-I{headers}", f"-I{draft.parent}", *sources, *linked], draft)

    recipe = [*sources, fixtures / cuda_kernels.TABLE, Path(cuda_kernels.__file__), Path(__file__)]
    inputs = b"".join(file.read_bytes() for file in [*recipe, headers / PLUGIN_HEADER])
    builds = "".join(map(state_of, linked)).encode()
    return cached(f"emulated-gpu-{platform.machine()}-{{}}.so", inputs + builds, build)


def kernel_table(library: Registry) -> str:
    """The C tables that `emulated_kernels.c` includes."""
    if not library.ops:
        raise CannotRun("The library cannot list its ops and kernels.", "Check the library.")
    ops, kernels = [], []
    for name in filter(library.ops.get, cuda_kernels.cuda_ops()):
        if not (emulated := list(cuda_kernels.kernels_to_emulate(library, name))):
            continue
        op = library.ops[name]
        inner = library.ops[cuda_kernels.computing_op(op)]
        attrs = " ".join(attr.name for attr in inner.attr)
        variables = sum(1 << index for index in cuda_kernels.variable_inputs(op))
        keeps_state = int(op.is_stateful and not variables)
        ops.append(f'{{"{name}", "{inner.name}", " {attrs} ", {variables}, {keeps_state}}},')
        for kernel in emulated:
            spelt = "".join(f"\\{byte:03o}" for byte in _kernel_def(name, kernel))
            kernels.append(f'{{"{name}", "{spelt}"}},')
    tables = {"Op ops": ops, "Registration registrations": kernels}
    return "".join(
        f"static const {table}[] = {{\n" + "\n".join([*rows, "{0}};\n"])
        for table, rows in tables.items()
    )


def _kernel_def(op: str, kernel: Kernel) -> bytes:
    """It has no zero byte, as it must not: the library takes it as a C string."""
    message = protos.KernelDef(
        op=op,
        device_type=kernel.device_type,
        host_memory_arg=kernel.host_memory,
        priority=kernel.priority,
    )
    for attr, dtypes in kernel.allowed.items():
        message.constraint.add(name=attr).allowed_values.list.type.extend(dtypes)
    return bytes(message.SerializeToString())
