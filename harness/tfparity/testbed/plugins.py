"""What a vendor's plugin brings, by the reference binding, and which of it the cases reach."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ..client.connection import Connection
from ..client.supervisor import CannotStart, Supervisor
from ..contract import protos
from ..contract.values import NoResult
from ..machine.profiles import CPU, Profile, on_cpu
from .devices import Absent, connect_with_plugin
from .target import Target

KERNELS_REACHED = "the plugin's kernels"

_DEVICE_ENTRY_POINT = b"_InitPlugin\0"  # SE_ or TFNPD_
_OPTIMIZER_RUNS = "Plugin optimizer for device_type CPU is enabled"
# The library hands ops to AMD's kernels only so. oneDNN's would take the eager ones first.
_ZENDNN_SWITCHES = {"TF_ENABLE_ZENDNN_OPTS": "1", "TF_ENABLE_ONEDNN_OPTS": "0"}
_KERNEL_LOG = re.compile(rb"^(I\d{4}|\S+ \S+ I) .*op_kernel\.cc:\d+\] .*\n*", re.M)
_SET_UP = re.compile(rb"Instantiating kernel for node: .*?\}\} = (\w+)")


class CpuPlugin(NamedTuple):
    """One that has no device, and works on the CPU."""

    ops: set[str]  # that it has kernels for
    has_optimizer: bool

    @property
    def switches(self) -> dict[str, str]:
        needed = _ZENDNN_SWITCHES if any(op.startswith("_Zen") for op in self.ops) else {}
        return {name: os.environ.get(name, value) for name, value in needed.items()}

    def profile(self, vendors: Profile) -> Profile:
        parts = [f"kernels for {len(self.ops)} ops"] * bool(self.ops)
        parts += ["a graph optimizer"] * self.has_optimizer
        settings = " ".join(f"{name}={value}" for name, value in self.switches.items())
        return on_cpu(vendors, " and ".join(parts) + f", with {settings}" * bool(settings))


def _kernels_of(connection: Connection) -> Counter[tuple[str, str]]:
    """By op and device type."""
    listed = protos.KernelList.FromString(connection.binding.all_kernels()).kernel
    # XLA's are registered late.
    return Counter((k.op, k.device_type) for k in listed if not k.device_type.startswith("XLA"))


def survey(worker: Supervisor, without_it: Supervisor) -> CpuPlugin | None:
    """None if it has a device, or fails here; the binding's own worker then shows which."""
    # Such a one must list its device: a missing driver must not turn this into a run on the CPU.
    if _DEVICE_ENTRY_POINT in Path(str(worker.setup.plugin)).read_bytes():
        return None
    worker.environment["TF_CPP_MIN_LOG_LEVEL"] = "0"
    try:
        connection = connect_with_plugin(worker)
        with worker.case():
            added = _kernels_of(connection) - without_it.ask(_kernels_of)
            graph = connection.binding.graph()
            session = graph.session(CPU.config(optimized=True))
            if {*session.devices().values()} != {"CPU"}:
                return None
            session.run(targets=[graph.add("NoOp", name="nothing")])
            has_optimizer = _OPTIMIZER_RUNS in connection.process.log.text()
    except (CannotStart, NoResult):
        return None
    if (ops := {op for op, kind in added if kind in ("CPU", "DEFAULT")}) or has_optimizer:
        return CpuPlugin(ops, has_optimizer)
    others = ", ".join(sorted({kind for _, kind in added}))
    raise Absent(
        f"{worker.setup.plugin} registers no device, and no kernel or graph optimizer for the CPU"
        + (f"; its kernels are for {others}." if others else "."),
        "Give --plugin the library that defines SE_InitPlugin, TF_InitKernel or TF_InitGraph. "
        "A wheel has it in the folder tensorflow-plugins.",
    )


def count_reached(target: Target, ops: set[str]) -> None:
    """A plugin that is loaded may still be passed over, and then its passes say nothing.

    The library logs each kernel that it sets up. Those lines are taken out of the worker's log.
    """
    reached: set[str] = set()

    def sift(output: bytes) -> bytes:
        reached.update(ops.intersection(op.decode() for op in _SET_UP.findall(output)))
        tally = f"The cases reached {len(reached)} of its {len(ops)} ops"
        said = f"{tally}: {', '.join(sorted(reached))}." if reached else f"{tally}."
        target.instruments[KERNELS_REACHED] = "" if reached == ops else said
        return _KERNEL_LOG.sub(b"", output)

    sift(b"")
    modules = ",".join(filter(None, ["op_kernel=1", os.environ.get("TF_CPP_VMODULE")]))
    target.worker.environment |= {"TF_CPP_MIN_LOG_LEVEL": "0", "TF_CPP_VMODULE": modules}
    target.worker.sift_log = sift
