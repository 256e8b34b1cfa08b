"""What to expect on a device: as the tables in `fixtures/` say, or as its vendor does."""

import functools

from ..contract.verbs import Handle
from ..errors import CannotRun
from ..machine.profiles import CPU, DEVICE_PREFIX, GPU, Profile
from ..machine.tables import Row, rows_by, table
from ..patterns import matches
from ..testbed.target import Target
from ..versions import in_range
from . import kernels
from .definition import Definition
from .kernels import NOT_GENERATED

_MEASURED = [CPU, GPU]


class Placement(str):
    """A handle's devices, as the tables write them."""

    device: str
    backing_device: str

    def part_unlike(self, expected: object) -> str:
        """The one of the binding's two answers that is to blame."""
        is_on_the_device = str(expected).split()[:1] == [self.device.removeprefix(DEVICE_PREFIX)]
        return self.backing_device if is_on_the_device else self.device


def where(handle: Handle) -> Placement:
    device, backing = handle.device, handle.backing_device
    text = device if backing == device else f"{device} backed by {backing}"
    placement = Placement(text.replace(DEVICE_PREFIX, ""))
    placement.device, placement.backing_device = device, backing
    return placement


class Placements(str):
    """Several handles' devices, each after a name."""

    parts: dict[str, Placement]

    def part_unlike(self, expected: object) -> str:
        for (name, part), wanted in zip(
            self.parts.items(), str(expected).split("; "), strict=False
        ):
            if f"{name} {part}" != wanted:
                return part.part_unlike(wanted.removeprefix(f"{name} "))
        return self


def where_each(**handles: Handle) -> Placements:
    parts = {name: where(handle) for name, handle in handles.items()}
    placements = Placements("; ".join(f"{name} {part}" for name, part in parts.items()))
    placements.parts = parts
    return placements


def measured_rows() -> dict[str, list[Row]]:
    return rows_by("case", "placement.tsv", "ownership.tsv")


def is_generated(case: Definition, target: Target) -> bool:
    """Whether the case means something on its profile."""
    profile = target.profile
    return not (
        (case.needs_accelerator and not profile.is_accelerator)
        or (case.needs_own_gradients and not target.may_have_own_gradients)
        or ((case.uses_table or case.cell) and expected_outcome(case, target) == NOT_GENERATED)
    )


def expected_outcome(case: Definition, target: Target) -> str | None:
    """None where nothing is known, which is only so on a vendor's device."""
    profile = target.profile
    if profile.vendors_plugin and (stated := target.vendor.placement_of(case.id)):
        return stated
    if case.cell and case.types is not None:
        return kernels.outcome(profile, target.registry, case.cell, case.types)
    if case.cell:  # a vendor's device may have the dtypes that no other has
        return NOT_GENERATED if profile.is_vendors_device else "refused"
    [row] = measured_rows().get(case.id, [{}])
    if not all(row.get(measured.name) for measured in _MEASURED):
        remedy = "Add it to fixtures/placement.tsv or fixtures/ownership.tsv."
        raise CannotRun(f"The case {case.id} has no whole row of expected outcomes.", remedy)
    if not profile.is_vendors_device:
        return row[_column(profile)]
    # What holds on every device that was measured must hold on a vendor's, which may lack kernels.
    seen = {row[p.name].replace(p.short_device, profile.short_device) for p in _MEASURED}
    return seen.pop() if len(seen) == 1 and row["needs a kernel"] == "no" else None


def _column(profile: Profile) -> str:
    """The emulated GPU is held to what the hardware does."""
    return GPU.name if profile.is_accelerator else CPU.name


def library_fault(case: Definition, target: Target) -> str:
    """The part of a case that this version of the library is known to get wrong, if any."""
    profile = case.profile if target.profile.is_accelerator else CPU.name
    faults = _library_faults(profile, target.library_version, case.id.partition("::")[0])
    return next((fault for pattern, fault in faults if matches(pattern, case.id)), "")


@functools.cache
def _library_faults(profile: str, version: str, suite: str) -> list[tuple[str, str]]:
    return [
        (pattern, row["fault"])
        for row in table("library-faults.tsv")
        if profile in row["profiles"].split() and in_range(version, row["library"])
        for pattern in row["cases"].split()
        if pattern.startswith(f"{suite}::")
    ]


def tolerance(target: Target, op: str, dtype: str, count: float) -> float | None:
    """The relative error allowed; None for none. `count`: how many of the dtype's the op needs."""
    rows = rows_by("dtype", "tolerances.tsv").get(dtype) if count else None
    usual = count * float(rows[0][_column(target.profile)]) if rows else None
    own = target.vendor.tolerance_of(op, dtype) if target.profile.vendors_plugin else None
    if own is None:
        return usual
    return max(own, usual) if usual and count > 1 else own
