"""Saving tensors and variables to a checkpoint, and restoring them."""

import numpy as np
import pytest

from tfparity.cases import dtype_name, exactly

from .helpers import Variable
from .samples import DTYPES, M, extremes, strings

parametrize = pytest.mark.parametrize
TABLE = np.arange(12, dtype=np.float32).reshape(4, 3)


@pytest.fixture
def prefix(folder):
    return bytes(folder / "modèle.ckpt-1")


def _keys(names, slices):
    return strings([name.encode() for name in names]), strings(slices or [b""] * len(names))


def save(mode, prefix, values, slices=None):
    mode.op("SaveV2", prefix, *_keys(values, slices), list(values.values()), outputs=0)


def restore(mode, prefix, dtypes, slices=None):
    """A list of values, even of one."""
    keys, types = _keys(dtypes, slices), list(dtypes.values())
    values = mode.op("RestoreV2", prefix, *keys, dtypes=types, outputs=len(types))
    return values if isinstance(values, list) else [values]


CONTENTS = {
    "one": lambda: {"weights": M},
    "usual_dtypes": lambda: {t: extremes(t) for t in ("int64", "string", "float32", "int32")},
    "every_dtype": lambda: {dtype: extremes(dtype) for dtype in DTYPES},
    "shapes": lambda: {"scalar": np.array(7, np.float32), "empty": M[:0], "rank3": M[:, None]},
    "keys": lambda: {"a/.ATTRIBUTES/VARIABLE_VALUE": M, "é ∑": M + 1, "k" * 300: M + 2},
    "many": lambda: {f"v{n}": np.int32([n]) for n in range(40)},
}


@parametrize("contents", CONTENTS)
def test_round_trip(host, prefix, contents):
    """Each tensor comes back under its key, in the order asked for, with its dtype and shape."""
    arrays = CONTENTS[contents]()
    save(host, prefix, arrays)
    keys = list(reversed(arrays))

    values = restore(host, prefix, {key: dtype_name(arrays[key]) for key in keys})

    assert host.read_all(values) == [exactly(arrays[key]) for key in keys]


def test_variables(host, prefix):
    """Restoring undoes what has happened to each variable since it was saved."""
    weights, step = Variable(host, M), Variable(host, np.int64(2**40))
    save(host, prefix, {"weights": weights.value(), "step": step.value()})
    weights.assign_add(M)
    step.assign_add(np.int64(1))
    assert (weights.read(), step.read()) == (exactly(2 * M), exactly(np.int64(2**40 + 1)))

    old_step, old_weights = restore(host, prefix, {"step": "int64", "weights": "float32"})
    weights.assign(old_weights)
    step.assign(old_step)

    assert (weights.read(), step.read()) == (exactly(M), exactly(np.int64(2**40)))


def test_slices_in_shards(host, prefix):
    """A tensor that was saved in two parts, to two files, is restored whole or in any part."""
    shards = [prefix + b"-0", prefix + b"-1"]
    save(host, shards[0], {"table": TABLE[:1]}, [b"4 3 0,1:-"])
    save(host, shards[1], {"table": TABLE[1:]}, [b"4 3 1,3:-"])
    host.op("MergeV2Checkpoints", strings(shards), prefix, delete_old_dirs=False, outputs=0)

    [whole] = restore(host, prefix, {"table": "float32"})
    [part] = restore(host, prefix, {"table": "float32"}, [b"4 3 0,2:1,2"])

    assert host.read_all([whole, part]) == [exactly(TABLE), exactly(TABLE[:2, 1:])]


MISTAKES = {
    "key": ("NOT_FOUND", b"", {"weights": "float32", "bias": "float32"}),
    "file": ("NOT_FOUND", b"0", {"weights": "float32"}),
    "dtype": ("INVALID_ARGUMENT", b"", {"weights": "int32"}),
}


@parametrize("mistake", MISTAKES)
def test_wrong(host, prefix, mistake, fails_with):
    """A key, a file or a dtype that is not there is an error, and the next restore works."""
    code, suffix, dtypes = MISTAKES[mistake]
    save(host, prefix, {"weights": M})

    with fails_with(code, *host.verbs):
        host.read_all(restore(host, prefix + suffix, dtypes))

    assert host.read_all(restore(host, prefix, {"weights": "float32"})) == [exactly(M)]
