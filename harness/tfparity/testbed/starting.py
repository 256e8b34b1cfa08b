"""The library, the binding, and a worker for each device profile that is present."""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Self

from google.protobuf.message import DecodeError

from ..client.connection import Connection
from ..client.supervisor import CannotStart, Supervisor
from ..contract.values import PROTOCOL, Identity, NoResult, Setup
from ..errors import CannotRun
from ..machine import profiles
from ..machine.bindings import REFERENCE, adapter_command, build_adapter, library_for
from ..machine.cache import sha256_of
from ..machine.cuda import CompiledKernels, cuda_environment
from ..machine.emulator import build_emulator
from ..machine.library import HOW_TO_GET_ONE
from ..machine.prefix import prefix_environment
from ..machine.profiles import CPU, Profile
from ..machine.registry import Registry
from ..machine.vendor import VendorExpectations
from ..settings import Settings
from ..versions import in_range, release_of
from . import hardware, instruments, plugins
from .devices import Absent, Broken, find_device
from .target import Target

OLDEST_LIBRARY = "2.12"


class Testbed:
    """`launch` returns at once. `inspect_library`, and then `find_targets`, fill in the rest."""

    library_version: str
    identity: Identity

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._asked_for = profiles.asked_for(settings)
        self.candidates = self._asked_for or profiles.BUILT_IN
        stated = settings.expectations
        self._vendor = VendorExpectations.read(stated) if stated else VendorExpectations()
        if settings.part[1] == 1:  # a divided run has built it before it divided
            build_adapter(settings)
        self._command, self._folder = adapter_command(settings)
        self.library = library_for(settings)
        self.targets: dict[str, Target] = {}
        self.left_out: dict[str, CannotRun] = {}
        self._launched: dict[str, Target] = {}  # under "", the library's inspector
        self._open = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def launch(self) -> None:
        # The reference binding vouches for the library, whichever binding is under test.
        is_under_test = self._command == REFERENCE and CPU in self.candidates
        inspector = self._launched[""] = self._prepare(REFERENCE, CPU, is_under_test)
        inspector.launch()
        for profile in self.candidates:
            if profile is CPU and is_under_test:
                self._launched[CPU.name] = inspector
            elif not (profile.uses_gpu or profile.vendors_plugin):  # those are tried first
                self._unless_absent(self._launch_for, profile)

    def _inspector(self) -> Connection:
        try:
            return self._launched[""].worker.connect()
        except CannotStart as error:
            self._launched[""].worker.stop()  # or the next try would wait for a second answer
            raise CannotRun(
                f"The library {self.library} cannot be loaded: {error.reason}",
                f"Check that it is a whole libtensorflow for this platform. {HOW_TO_GET_ONE}",
            ) from None

    @functools.cached_property
    def registry(self) -> Registry:
        """Empty if the library cannot give it; the cases that ask for the same then fail."""
        self._inspector()
        try:
            return self._launched[""].worker.ask(_registry_of)
        except (NoResult, DecodeError, CannotStart):
            return Registry()

    @property
    def gpu_build(self) -> bool:
        return any(kernel.device_type == "GPU" for kernel in self.registry.kernels("MatMul"))

    def inspect_library(self) -> None:
        connection = self._inspector()
        self.library_version = connection.identity.library_version
        if in_range(self.library_version, f"<{OLDEST_LIBRARY}"):
            raise CannotRun(
                f"The library {self.library} is TensorFlow {self.library_version}.",
                f"The oldest that tfparity supports is {OLDEST_LIBRARY}. {HOW_TO_GET_ONE}",
            )
        loaded = instruments.tensorflow_files(connection, self.library)
        self._library_files = {self.library}.union(*loaded.values())

    def library_sha256(self) -> str:
        """Of the library's own digest and those of the TensorFlow files that it loads, sorted."""
        digests = sorted(map(sha256_of, self._library_files))
        return hashlib.sha256("".join(digests).encode()).hexdigest()

    def find_targets(self) -> None:
        for profile in self.candidates:
            if profile.name not in self.left_out:
                self._unless_absent(self._add_target, profile)
        for unused in {*self._launched.values()} - {*self.targets.values()}:
            unused.worker.stop()

    def _unless_absent(self, step: Callable[[Profile], None], profile: Profile) -> None:
        """A profile that was asked for must be there, and a device that is there must work."""
        try:
            step(profile)
        except Absent as absence:
            if self._asked_for or isinstance(absence, Broken):
                cause = f"The profile {profile.name} is not available. {absence.cause}"
                raise CannotRun(cause, absence.remedy) from None
            self.left_out[profile.name] = absence

    def _launch_for(self, profile: Profile) -> None:
        if profile.uses_gpu:
            target = self._prepare_gpu(profile)
        elif profile.vendors_plugin:
            target = self._prepare_plugin(profile)
        else:
            target = self._prepare(self._command, profile)
        self._launched[profile.name] = target
        target.launch()

    def _prepare_gpu(self, profile: Profile) -> Target:
        with contextlib.closing(self._prepare(REFERENCE, profile, is_under_test=False)) as trial:
            card = hardware.try_gpu(trial.worker)
        kernels = CompiledKernels(self.library, card.kind)
        self._open.callback(kernels.close)  # after its worker has stopped
        target = self._prepare(self._command, profile)
        target.worker.environment["TF_JIT_CACHE_DIR"] = str(kernels.folder)
        target.worker.timeout *= hardware.TIME_LIMITS
        if card.lacks_ptxas:
            target.instruments["ptxas"] = hardware.WITHOUT_PTXAS
        return target

    def _prepare_plugin(self, profile: Profile) -> Target:
        with contextlib.closing(self._prepare(REFERENCE, profile, is_under_test=False)) as trial:
            found = plugins.survey(trial.worker, self._launched[""].worker)
        if not found:
            return self._prepare(self._command, profile)
        target = self._prepare(self._command, found.profile(profile))
        target.worker.environment |= found.switches
        if found.ops and (self.settings.shard or self.settings.part[1] > 1):
            target.instruments[plugins.KERNELS_REACHED] = "Only an undivided run counts them."
        elif found.ops and not self.settings.timing:
            plugins.count_reached(target, found.ops)
        return target

    def _prepare(self, command: list[str], profile: Profile, is_under_test: bool = True) -> Target:
        try:
            plugin = profile.vendors_plugin
            if profile.is_emulated:
                plugin = build_emulator(self.library, lambda: self.registry)
        except CannotRun as error:
            raise Absent(error.cause, error.remedy) from None
        setup = Setup(
            PROTOCOL, _text(self.library), profile.config(), _text(plugin) if plugin else None
        )
        environment = {} if profile.uses_gpu else {"CUDA_VISIBLE_DEVICES": "-1"}
        if command[: len(REFERENCE)] != REFERENCE:
            environment |= prefix_environment(self.library)
        if profile.uses_gpu:
            environment |= cuda_environment(self.library, environment)
        folder = self._folder if command is self._command else None
        worker = Supervisor(command, setup, self.settings.timeout, environment, folder)
        target = Target(profile, worker, None, self._vendor)
        self._open.callback(target.close)
        if is_under_test and not self.settings.timing:
            instruments.attach(target, self.library, self.settings.no_monitor)
        return target

    def _add_target(self, profile: Profile) -> None:
        if profile.uses_gpu and not self.gpu_build:
            remedy = "Use a GPU build, such as the cuda extra's, on a machine with a GPU."
            raise Absent("The library is a CPU build.", remedy)
        if profile.is_emulated and self.gpu_build:
            remedy = "Use a CPU build, such as the cpu extra's."
            raise Absent("The library is a GPU build, whose kernels need hardware.", remedy)
        if profile.name not in self._launched:
            self._launch_for(profile)
        target = self._launched[profile.name]
        target.library_version, target.registry = self.library_version, self.registry
        if profile.is_accelerator:
            find_device(target, bool(self._asked_for))
        self._check_worker(target)
        self.targets[profile.name] = target

    def look_into(self, target: Target) -> list[int]:
        """Tries the instruments that need a loaded library. Returns the processes that have it."""
        loaded = instruments.tensorflow_files(target.connect(), self.library)
        why_absent = instruments.check_loaded_files(loaded, self.library)
        target.instruments[instruments.LOADED_FILE_CHECK] = why_absent
        if target.monitor:
            target.instruments[instruments.MONITOR] = instruments.try_monitor(
                target.monitor, [*loaded]
            )
        return list(loaded)

    def _check_worker(self, target: Target) -> None:
        connection = target.connect()
        self.identity = connection.identity
        loaded = self.look_into(target)
        # With the right file and no other release named, a wrong text is for a case to find.
        said, true = self.identity.library_version, self.library_version
        if said != true and (not loaded or release_of(said) not in (None, release_of(true))):
            raise CannotRun(
                f"The binding loaded TensorFlow {said}, not {true} from {self.library}.",
                instruments.LOAD_THE_NAMED_LIBRARY,
            )
        if not self.settings.timing:
            pids = loaded or [connection.process.pid]
            target.instruments[instruments.HEAP_POISONING] = instruments.try_heap_poisoning(pids)


def _registry_of(connection: Connection) -> Registry:
    binding = connection.binding
    registry = Registry.parse(binding.op_list(), binding.all_kernels())
    registry.lends_variables = binding.exports("TF_GetInputTensorFromVariable")
    return registry


def registry_of(library: Path) -> Registry:
    with Testbed(Settings(library, devices=(CPU.name,), no_monitor=True)) as testbed:
        testbed.launch()
        return testbed.registry


def _text(path: Path) -> str:
    if (text := str(path)).encode(errors="replace").decode() != text:
        remedy = "Adapters get paths as UTF-8: move or rename it."
        raise CannotRun(f"The path {path} is not UTF-8.", remedy)
    return text
