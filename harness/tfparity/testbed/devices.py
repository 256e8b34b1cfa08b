"""Asking a worker, before any case, whether it has its profile's device."""

import contextlib
import dataclasses
from pathlib import Path

from ..client.connection import Connection
from ..client.log import quoted
from ..client.supervisor import CannotStart, Supervisor
from ..contract.values import NoResult, Refused, Unsupported
from ..errors import CannotRun
from ..machine.prefix import PYTHONS_LIBRARY, as_pythons_library
from ..machine.profiles import Profile
from . import instruments
from .target import Target

_CHECK_DEVICE = "Check the device and its driver or plugin, and that the binding can reach it."


class Absent(CannotRun):
    """A profile's device is not there."""


class Declined(Absent):
    """A profile's device is there, but the binding says that it cannot use it."""


class Broken(Absent):
    """A profile's device is there, but does not work. No run may just leave it out."""


def connect_with_plugin(worker: Supervisor) -> Connection:
    """Python's library is stood in for only on demand: the Python package needs the real one."""
    try:
        return worker.connect()
    except CannotStart as error:
        if PYTHONS_LIBRARY not in str(error):
            raise
    worker.stop()
    worker.environment |= as_pythons_library(Path(worker.setup.library), worker.environment)
    return worker.connect()


def find_device(target: Target, is_asked_for: bool) -> None:
    """Raises Absent unless the binding has it. A vendor's profile learns its type here."""
    profile, worker = target.profile, target.worker
    # The emulated GPU is there for certain. Where it was not asked for, a binding that
    # loads it and then breaks or overlooks it stays in the run, so that its cases fail.
    is_certain = profile.is_emulated and bool(worker.setup.plugin) and not is_asked_for
    absence = Broken if profile.uses_gpu else Absent  # the reference binding has just used it
    try:
        log = connect_with_plugin(worker).process.log
        said = log.text()  # while it loaded; a question clears the log
        devices = worker.ask(lambda connection: _devices(connection, profile))
    except Unsupported as error:
        raise Declined(f"The binding cannot list devices: {error}.", "Leave it out.") from None
    except CannotStart as error:
        if isinstance(error.__cause__, Unsupported):
            _load_plugin_or_decline(target, f"The binding cannot use it: {error.reason}.")
            return find_device(target, is_asked_for)
        if not (plugin := profile.vendors_plugin):
            raise target.did_not_start(error) from None
        raise Absent(f"{plugin} cannot be loaded: {error}", _remedy(plugin, str(error))) from None
    except NoResult as error:
        if is_certain:
            return None
        raise absence(f"Listing the devices failed: {error}", _CHECK_DEVICE) from None
    target.stray_findings += target.take_findings()  # it says so if it could not load the plugin
    if profile.is_vendors_device:
        kind = next((kind for kind in devices.values() if kind != "CPU"), "")
        profile = target.profile = dataclasses.replace(profile, device_type=kind)
    if profile.device not in devices and not is_certain:
        wanted = profile.short_device if profile.device_type else "any device of the plugin's"
        if profile.is_emulated:
            raise Declined(f"The binding does not list {wanted}.", _CHECK_DEVICE)
        told = quoted(f"{said}\n{log.text()}")
        raise absence(f"The binding does not list {wanted}.{told}", _CHECK_DEVICE)
    return None


def _load_plugin_or_decline(target: Target, cause: str) -> None:
    if not (plugin := target.worker.setup.plugin):
        raise Declined(cause, "Leave it out.") from None
    try:
        instruments.load_plugin_for(target, Path(plugin))
    except CannotRun as error:
        raise Declined(cause, f"{error.cause} Mend that, or leave the profile out.") from None


def _remedy(plugin: Path, failure: str) -> str:
    """For a plugin that does not load."""
    if plugin.suffix == ".dylib" and "invalid ELF header" in failure:
        return "It is built for macOS, and loads only there."
    if "undefined symbol: Py" in failure or "was killed by" in failure:
        return (
            "A plugin that is written for the Python package, as Intel's is, may load only with a "
            "Python binding, such as the reference. Check its driver and TensorFlow's release too."
        )
    if "undefined symbol" in failure or "not found (required by" in failure:
        return "Give --library the release of TensorFlow that the plugin was built for."
    if "cannot open shared object file" in failure:
        return (
            "Keep the plugin in its wheel's layout, or add that file's folder to LD_LIBRARY_PATH."
        )
    return _CHECK_DEVICE


def _devices(connection: Connection, profile: Profile) -> dict[str, str]:
    with contextlib.suppress(Unsupported):
        return connection.binding.context(profile.config()).devices()
    try:
        return connection.binding.graph().session(profile.config()).devices()
    except Unsupported:
        # Only a list tells a vendor's type. And a binding that ignores devices would run anywhere.
        if profile.is_vendors_device or _runs_on(connection, profile, f"{profile.device}99"):
            raise
    is_there = _runs_on(connection, profile, profile.device)
    return {profile.device: profile.device_type} if is_there else {}


def _runs_on(connection: Connection, profile: Profile, device: str) -> bool:
    graph = connection.binding.graph()
    try:
        probe = graph.add("NoOp", name="probe", device=device)
        graph.session(profile.config()).run(targets=[probe])
    except Refused:
        return False
    return True
