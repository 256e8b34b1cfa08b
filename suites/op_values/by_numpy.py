"""Whole networks worked out by the entries' oracles."""

import numpy as np

from . import OPS
from .entry import Use


class ByNumPy:
    """Takes the place of a mode, so that a network is written once. Its values are float64."""

    def op(self, op, /, *inputs, outputs=1, **attrs):
        results = Use(OPS[op], list(inputs), attrs).exact_results()
        return results[0] if outputs == 1 else results

    def constant(self, array):
        return np.asarray(array)
