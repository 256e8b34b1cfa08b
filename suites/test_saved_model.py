"""Loading, running and reloading a SavedModel."""

import numpy as np
import pytest

from tfparity.cases import capability, exactly

from .helpers import evaluate
from .saved_models import OUTPUTS, load, write_model

pytestmark = capability("saved-model")


@pytest.fixture
def model(binding, new_session, folder):
    write_model(binding, new_session, folder / "modèle")
    return folder / "modèle"


def scaled(binding, session):
    return evaluate(session, "scaled", {"x": binding.tensor(np.float32(2))})


def test_every_output(binding, profile, model):
    """A model gives each of its outputs under its own name, with its variables restored."""
    results = load(binding, profile, model).run(
        ["scaled", "plus_one"], {"x": binding.tensor(np.float32(2))}
    )

    assert [result.numpy() for result in results] == [
        exactly(np.float32(20)),
        exactly(np.float32(3)),
    ]


def test_signature(binding, profile, model):
    """A loaded model's signature names every output."""
    outputs = binding.signature_outputs(load(binding, profile, model), "serving_default")

    assert dict(sorted(outputs.items())) == OUTPUTS


def test_configuration_is_used(binding, profile, device, model):
    """A model's session has the devices that its configuration asks for."""
    assert load(binding, profile, model).devices().get(device) == profile.device_type


def test_reload(binding, new_session, profile, model):
    """Loading again reads the files again, and leaves the first session as it was."""
    first = load(binding, profile, model)
    write_model(binding, new_session, model, factor=7)

    second = load(binding, profile, model)
    assert (scaled(binding, first), scaled(binding, second)) == (
        exactly(np.float32(20)),
        exactly(np.float32(14)),
    )

    first.close()
    assert scaled(binding, second) == exactly(np.float32(14))


@pytest.mark.parametrize("missing", ["folder", "tag"])
def test_missing(binding, profile, model, missing, fails_with):
    """A folder or a tag that is not there is an error, and the next load works."""
    with fails_with("NOT_FOUND", "binding.load_saved_model"):
        if missing == "folder":
            load(binding, profile, model / "nothing")
        else:
            load(binding, profile, model, tags=["serve", "other"])

    assert scaled(binding, load(binding, profile, model)) == exactly(np.float32(20))
