"""An op's gradient, from finite differences of its oracle."""

import itertools

import numpy as np

from .drawing import Draw
from .entry import Constant, Use

STEP = 1e-7


class DifferentiableUse(Use):
    def differentiated(self):
        """The arrays that it is differentiated by, those of a list one after the other."""
        given = (self.inputs[place] for place in self.op.gradient)
        return [np.asarray(x) for each in given for x in (each if type(each) is list else [each])]

    def with_differentiated(self, values, other=lambda array: array):
        """Its inputs, with these in the place of those arrays, and `other` applied to the rest."""
        values = iter(values)

        def replaced(place, given):
            if type(given) is list:
                return [replaced(place, each) for each in given]
            array = given.value if isinstance(given, Constant) else np.asarray(given)
            return next(values) if place in self.op.gradient else other(array)

        return list(itertools.starmap(replaced, enumerate(self.inputs)))

    def results_at(self, arrays):
        return self._replace(inputs=self.with_differentiated(arrays)).exact_results()


def differentiable_use(op, case, broadcasts):
    """In float32, with operands that broadcast if they can, and no two values alike."""
    attrs = op.attrs | op.also.get(case, {})
    edge = "broadcast" if broadcasts and "broadcast" in op.edges("float32") else "plain"
    use = DifferentiableUse(op, op.inputs(Draw("float32", edge, attrs, smooth=True)), attrs)
    nudged = [
        np.asarray(x + (np.arange(x.size).reshape(x.shape) % 29 + n / 4) / 1024, np.float32)
        for n, x in enumerate(use.differentiated())
    ]
    return use._replace(inputs=use.with_differentiated(nudged))


def weights_for(use, count):
    """What each of the first `count` results is multiplied by, before all are summed."""
    draw = Draw("float32")
    return [draw.values(np.shape(y), -1, 1) for y in use.exact_results()[:count]]


def finite_differences(use, weights):
    xs = [x.astype(float) for x in use.differentiated()]

    def total():
        pairs = zip(use.results_at(xs), weights, strict=False)
        return sum(np.sum(y * weight) for y, weight in pairs)

    start, gradients = total(), [np.zeros(x.shape, np.float32) for x in xs]
    for x, gradient in zip(xs, gradients, strict=True):
        for place in np.ndindex(x.shape):
            x[place], before = x[place] + STEP, x[place]
            gradient[place], x[place] = (total() - start) / STEP, before
    return gradients
