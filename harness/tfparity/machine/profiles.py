"""Device profiles: the sets of devices that cases run on."""

import functools
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..contract import protos
from ..errors import CannotRun
from ..settings import Settings
from .cache import sha256_of

DEVICE_PREFIX = "/job:localhost/replica:0/task:0/device:"
HOST = f"{DEVICE_PREFIX}CPU:0"
# RewriterConfig's `optimizers: "none"`. That list replaces the library's own, but not a plugin's.
_ONLY_PLUGINS_OPTIMIZERS = b"\xa2\x06\x04none"


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    device_type: str  # empty for a vendor's, until it has been loaded
    device_index: int
    description: str
    config_fields: dict[str, Any] = field(default_factory=dict)  # of the ConfigProto
    is_accelerator: bool = True
    uses_gpu: bool = False  # no other profile may see the hardware
    is_emulated: bool = False
    vendors_plugin: Path | None = None

    @property
    def is_vendors_device(self) -> bool:
        """A plugin without a device is held to what the CPU does."""
        return bool(self.vendors_plugin) and self.is_accelerator

    @property
    def short_device(self) -> str:
        return f"{self.device_type}:{self.device_index}"

    @property
    def device(self) -> str:
        """The full name of the device under test."""
        return DEVICE_PREFIX + self.short_device

    @property
    def computing_device(self) -> str:
        """Where ops' values are checked. Not CPU:1, which some bindings' wrappers cannot reach."""
        return self.device if self.is_accelerator else HOST

    @functools.cache  # noqa: B019  (there are only a few profiles)
    def config(self, soft_placement: bool = False, optimized: bool = False) -> bytes:
        """The ConfigProto for workers, contexts and sessions."""
        config = protos.ConfigProto(allow_soft_placement=soft_placement, **self.config_fields)
        config.gpu_options.allow_growth = True
        rewriting = config.graph_options.rewrite_options
        if not optimized:  # optimizers would replace the very kernels that are under test
            config.graph_options.optimizer_options.opt_level = -1  # L0
            if self.vendors_plugin and not self.is_accelerator:  # its own puts its kernels in
                rewriting.MergeFromString(_ONLY_PLUGINS_OPTIMIZERS)
                rewriting.min_graph_nodes = -1
            else:
                rewriting.disable_meta_optimizer = True
        else:
            rewriting.min_graph_nodes = -1  # however small the graph
        return bytes(config.SerializeToString(deterministic=True))


_TWO_CPUS = {"device_count": {"CPU": 2, "GPU": 0}}
_TWO_GPUS_ON_ONE_CARD = {
    "gpu_options": {
        "visible_device_list": "0",
        "experimental": {
            "virtual_devices": [{"memory_limit_mb": [1024, 1024]}],
            "disallow_retry_on_allocation_failure": True,  # it would wait 10 s each time
        },
    }
}
# With one, TensorFlow 2.17 takes it for the compute stream too, and refuses copies between devices.
_TWO_COPY_STREAMS = {"gpu_options": {"experimental": {"num_dev_to_dev_copy_streams": 2}}}
CPU = Profile("cpu", "CPU", 1, "a second virtual CPU", _TWO_CPUS, is_accelerator=False)
GPU = Profile("gpu", "GPU", 0, "GPU hardware", _TWO_GPUS_ON_ONE_CARD, uses_gpu=True)
EMULATED_GPU = Profile(
    "emulated-gpu",
    "GPU",
    0,
    "a GPU emulated in host memory, not hardware; it has CUDA's table of kernels and computes "
    "with the CPU's, so it checks placement, copies and host memory, never CUDA's arithmetic",
    _TWO_COPY_STREAMS,
    is_emulated=True,
)
BUILT_IN = [CPU, GPU, EMULATED_GPU]


def asked_for(settings: Settings) -> list[Profile]:
    """None if the run is to take whichever are there."""
    known = [*BUILT_IN, _vendors(settings.plugin)] if settings.plugin else BUILT_IN
    names = settings.devices or (("cpu", "plugin") if settings.plugin else ())
    if unknown := set(names) - {profile.name for profile in known}:
        remedy = "Choose from cpu, gpu, emulated-gpu, or plugin along with --plugin."
        raise CannotRun(f"There is no device profile called {min(unknown)}.", remedy)
    return [profile for profile in known if profile.name in names]


def _vendors(plugin: Path) -> Profile:
    try:
        description = f"the plugin {plugin.name}, SHA-256 {sha256_of(plugin)}"
    except OSError as error:
        remedy = "Give --plugin the shared library of a TensorFlow plugin."
        raise CannotRun(f"The plugin {plugin} cannot be read: {error.strerror}.", remedy) from None
    return Profile("plugin", "", 0, description, _TWO_COPY_STREAMS, vendors_plugin=plugin.resolve())


def on_cpu(vendors: Profile, what_it_has: str) -> Profile:
    """The profile of a plugin that turns out to have no device."""
    description = (
        f"{vendors.description}. It has no device, so its work is tested on CPU:0, "
        f"with the cpu profile's expectations: {what_it_has}"
    )
    plugin = vendors.vendors_plugin
    return replace(CPU, name=vendors.name, description=description, vendors_plugin=plugin)
