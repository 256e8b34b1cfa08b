"""How an op's case steps around the fault that `fixtures/library-faults.tsv` has for it."""

import numpy as np

from .strings import each


def without_infinities(use):
    inputs = [np.nan_to_num(x, nan=np.nan, posinf=9, neginf=-9) for x in use.inputs]
    return use._replace(inputs=inputs)


def without_nuls(use):
    return use._replace(inputs=[np.asarray(each(bytes.replace)(*use.inputs, *NUL_TO_DOT), object)])


def with_either_zero(use):
    return use._replace(op=use.op._replace(rounds=1))


def of_any_shape(use):
    def oracle(*inputs, **attrs):
        return use.op.oracle(*inputs, **attrs).ravel()

    return use._replace(op=use.op._replace(oracle=oracle, view=lambda y: [y.ravel()]))


def of_any_values(use):
    return use._replace(op=use.op._replace(view=lambda y: [np.zeros_like(y)]))


def of_one_part(use):
    [[places, _], [rows, _]] = use.inputs
    return use._replace(inputs=[[np.int32(np.argsort(np.argsort(places)))], [rows]])


NUL_TO_DOT = np.array(b"\0", object), np.array(b".", object)
STEP_AROUND = {
    "Conv2D": of_any_shape,
    "DepthwiseConv2dNative": of_any_shape,
    "DepthwiseConv2dNativeBackpropFilter": of_any_values,
    "DynamicStitch": of_one_part,
    "Erf": without_infinities,
    "Rint": with_either_zero,
    "StringUpper": without_nuls,
}
