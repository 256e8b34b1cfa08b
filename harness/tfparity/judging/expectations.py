"""What to expect on a device: as the tables in `fixtures/` say, or as its vendor does."""

from ..contract.verbs import Handle
from ..errors import CannotRun
from ..machine.profiles import BUILT_IN, DEVICE_PREFIX, Profile
from ..patterns import matches
from ..testbed.target import Target
from ..versions import in_range
from .definition import Cell, Definition
from .tables import Row, rows_by, table

_NOT_GENERATED = "-"
_OPS_FOR_ANY_DEVICE = ("Identity", "Reshape", "Shape", "Size", "Rank")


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


def measured_rows() -> dict[str, list[Row]]:
    """Each case's rows: a general one, then any for particular library versions."""
    return rows_by("case", "placement.tsv", "ownership.tsv")


def is_generated(case: Definition, target: Target) -> bool:
    """Whether the case means something on its profile."""
    profile = target.profile
    return not (
        (case.needs_kernels and not profile.has_kernels)
        or (case.needs_accelerator and not profile.is_accelerator)
        or ((case.uses_table or case.cell) and expected_outcome(case, target) == _NOT_GENERATED)
    )


def expected_outcome(case: Definition, target: Target) -> str | None:
    """None where nothing is known, which is only so on a vendor's device."""
    profile = target.profile
    if profile.vendors_plugin and (stated := target.vendor.placement_of(case.id)):
        return stated
    if case.cell:
        return _of_cell(case.cell, profile)
    general, *exceptions = measured_rows().get(case.id, [{}])
    row = next((r for r in exceptions if in_range(target.library_version, r["library"])), general)
    if not all(row.get(measured.name) for measured in BUILT_IN):
        remedy = "Add it to fixtures/placement.tsv or fixtures/ownership.tsv."
        raise CannotRun(f"The case {case.id} has no whole row of expected outcomes.", remedy)
    if not profile.vendors_plugin:
        return row[profile.name]
    # What holds on every device that was measured must hold on a vendor's too.
    seen = {row[p.name].replace(p.short_device, profile.short_device) for p in BUILT_IN}
    return seen.pop() if len(seen) == 1 else None


def _of_cell(cell: Cell, profile: Profile) -> str | None:
    op, dtype = cell
    code = "-" if dtype == "others" else rows_by("op", "kernels.tsv")[op][0][dtype]
    if profile.vendors_plugin:
        return _NOT_GENERATED if code == "-" else None
    if not profile.has_kernels and code != "c" and op not in _OPS_FOR_ANY_DEVICE:
        return _NOT_GENERATED
    if not profile.is_accelerator:
        return "refused" if code == "-" or "!" in code else "CPU:0"
    if code in ("-", "c"):
        return "refused"
    return profile.short_device + (" backed by CPU:0" if code == "H" else "")


def library_fault(case: Definition, target: Target) -> str:
    """The part of a case that this version of the library is known to get wrong, if any."""
    for row in table("library-faults.tsv"):
        if (
            case.profile in row["profiles"].split()
            and in_range(target.library_version, row["library"])
            and matches(row["cases"], case.id)
        ):
            return row["fault"]
    return ""


def tolerance(target: Target, op: str, dtype: str, rounds: bool) -> float | None:
    """The relative error allowed; None for none. `rounds`: the op may round differently."""
    if target.profile.vendors_plugin and (own := target.vendor.tolerance_of(op, dtype)) is not None:
        return own
    rows = rows_by("dtype", "tolerances.tsv").get(dtype) if rounds else None
    return float(rows[0]["gpu" if target.profile.is_accelerator else "cpu"]) if rows else None
