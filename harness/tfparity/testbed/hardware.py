"""Trying the GPU with the reference binding, so that no case is blamed for the machine."""

import os
import platform
import re
from typing import NamedTuple

import numpy as np

from .. import system
from ..client.log import quoted
from ..client.supervisor import CannotStart, Supervisor
from ..contract.values import NoResult
from ..machine.profiles import GPU
from .devices import Absent, Broken

TIME_LIMITS = 4  # kernels are compiled, and cuDNN is loaded, at their first use
_FIRST_TIME_LIMITS = 20  # for a card that is newer than the library, the driver compiles it all

_INSTALL = "pip install 'tensorflow[and-cuda]' brings CUDA's libraries, ptxas and libdevice."
WITHOUT_PTXAS = f"It is missing or failed, so the driver compiles the kernels. {_INSTALL}"
_OR_WITHOUT = "With --device cpu, the run goes without the GPU."


class Card(NamedTuple):
    kind: str  # what kernels are compiled for
    lacks_ptxas: bool


def try_gpu(worker: Supervisor) -> Card:
    """Raises Absent if there is none, and Broken if there is one that the library cannot use."""
    worker.environment |= {
        "TF_CPP_MIN_LOG_LEVEL": "0",
        "TF_CPP_VMODULE": "dso_loader=1",  # which names the libraries that it cannot open
        "TF_JIT_CACHE_DIR": "",
    }
    try:
        connection = worker.connect()
    except CannotStart as error:
        raise Broken(f"The library does not start with CUDA: {error}", _OR_WITHOUT) from None
    log, is_listed = connection.process.log, False
    try:
        with connection.process.deadline(_FIRST_TIME_LIMITS * worker.timeout):
            context = connection.binding.context(GPU.config())
            if not (is_listed := GPU.device in context.devices()):
                raise _not_listed(quoted(log.text()))
            # This one is compiled at its first use, with libdevice.
            [power] = context.execute("Exp", context.handle(np.ones(1, "f")), device=GPU.device)
            power.numpy()
    except NoResult as error:
        what = "compile and run a kernel on" if is_listed else "open"
        cause = f"The library cannot {what} the GPU: {error}{quoted(log.text())}"
        raise Broken(cause, f"{_INSTALL} {_OR_WITHOUT}") from None
    said = log.text()
    capability = re.search(r"compute capability: (\d[\w.]*)", said)
    return Card(capability[1] if capability else platform.node(), "with ptxas. Falling" in said)


def _not_listed(log: str) -> Absent:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) in ("", "-1"):
        return Absent(f"CUDA_VISIBLE_DEVICES={visible} hides every GPU.", "Unset it.")
    if not system.has_nvidia_gpu():
        return Absent(f"The library finds no GPU.{log}", "Use a machine with a GPU and its driver.")
    return Broken(
        f"This machine has an NVIDIA GPU, but the library does not list it.{log}",
        f"Check the driver with nvidia-smi. {_INSTALL} {_OR_WITHOUT}",
    )
