"""Asking a worker, before any case, whether it has its profile's device."""

import contextlib
import dataclasses

from ..client.connection import Connection
from ..client.supervisor import CannotStart
from ..contract.values import NoResult, Unsupported
from ..errors import CannotRun
from ..machine.profiles import Profile
from . import instruments
from .target import Target

_CHECK_DEVICE = "Check the device and its driver or plugin, and that the binding can reach it."


class Absent(CannotRun):
    """A profile's device is not there."""


class Declined(Absent):
    """A profile's device is there, but the binding says that it cannot use it."""


def find_device(target: Target, is_asked_for: bool) -> None:
    """Raises Absent unless the binding has it. A vendor's profile learns its type here."""
    profile, worker = target.profile, target.worker
    # The emulated GPU is there for certain. Where it was not asked for, a binding that
    # loads it and then breaks or overlooks it stays in the run, so that its cases fail.
    is_certain = profile.is_emulated and bool(worker.setup.plugin) and not is_asked_for
    try:
        devices = worker.ask(lambda connection: _devices(connection, profile))
    except Unsupported as error:
        raise Declined(f"The binding cannot list devices: {error}.", "Leave it out.") from None
    except CannotStart as error:
        if isinstance(error.__cause__, Unsupported):
            if instruments.load_plugin_by_monitor(target):
                return find_device(target, is_asked_for)
            cause = f"The binding cannot use it: {error.reason}."
            raise Declined(cause, "Leave it out.") from None
        if not (plugin := profile.vendors_plugin):
            raise target.did_not_start(error) from None
        raise Absent(f"{plugin} cannot be loaded: {error}", _CHECK_DEVICE) from None
    except NoResult as error:
        if is_certain:
            return None
        raise Absent(f"Listing the devices failed: {error}", _CHECK_DEVICE) from None
    target.stray_findings += target.take_findings()  # it says so if it could not load the plugin
    if profile.vendors_plugin:
        kind = next((kind for kind in devices.values() if kind != "CPU"), "")
        profile = target.profile = dataclasses.replace(profile, device_type=kind)
    if profile.device not in devices and not is_certain:
        wanted = profile.short_device if profile.device_type else "any device of the plugin's"
        absence = Declined if profile.is_emulated else Absent  # hardware may just not be there
        raise absence(f"The binding does not list {wanted}.", _CHECK_DEVICE)
    return None


def _devices(connection: Connection, profile: Profile) -> dict[str, str]:
    with contextlib.suppress(Unsupported):
        return connection.binding.context(profile.config()).devices()
    return connection.binding.graph().session(profile.config()).devices()
