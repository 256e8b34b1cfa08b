"""Building blocks of cases, upstream's CreateVariable and ShapeOp among them."""

import itertools

import numpy as np
import pytest

from tfparity.cases import dtype_name, protos, upstream

_variable_numbers = itertools.count()


def unique_name():
    """Variables of one name are one variable, and some bindings keep them for ever."""
    return f"variable{next(_variable_numbers)}".encode()


def variable_handle(context, dtype, shape=(), device="", name=None):
    name = unique_name() if name is None else name
    [variable] = context.execute(
        "VarHandleOp", device=device, dtype=dtype, shape=shape, container=b"", shared_name=name
    )
    return variable


def create_variable(context, value, device="", name=None):
    """VarHandleOp, then AssignVariableOp of the handle `value`."""
    variable = variable_handle(context, value.dtype, value.shape, device, name)
    context.execute("AssignVariableOp", variable, value, device=device, outputs=0)
    return variable


def read_variable(context, variable, dtype="float32", device=""):
    [value] = context.execute("ReadVariableOp", variable, device=device, dtype=dtype)
    return value


def shape_op(context, handle, device=""):
    [shape] = context.execute("Shape", handle, device=device)
    return shape


def placeholder(graph, name="feed", dtype="int32"):
    return graph.add("Placeholder", name=name, dtype=dtype)


def constant(graph, name, value):
    """A plain int is an int32, as upstream."""
    array = np.array(value, np.int32 if isinstance(value, int) else None)
    return graph.add("Const", name=name, value=array, dtype=dtype_name(array))


def evaluate(session, output, feeds=None):
    [result] = session.run([output], feeds)
    return result.numpy()


def attr_of(graph, operation, name):
    return protos.AttrValue.FromString(graph.attr(operation, name))


def nodes_of(graph):
    return list(protos.GraphDef.FromString(graph.graph_def()).node)


def unary_function(binding, op, name=None):
    """A float32 function that is just `op`."""
    body = binding.graph()
    x = placeholder(body, "x", "float32")
    return body.to_function(name or f"Just{op}", [x], [body.add(op, x, name="y")])


class Variable:
    """A resource variable in either mode."""

    def __init__(self, mode, initial):
        self._mode = mode
        self._dtype = dtype_name(initial)
        self.handle = mode.op(
            "VarHandleOp", dtype=self._dtype, shape=initial.shape, shared_name=unique_name()
        )
        self.assign(initial)

    def assign(self, value):
        self._mode.op("AssignVariableOp", self.handle, value, outputs=0)

    def assign_add(self, value):
        self._mode.op("AssignAddVariableOp", self.handle, value, outputs=0)

    def value(self):
        return self._mode.op("ReadVariableOp", self.handle, dtype=self._dtype)

    def read(self):
        return self._mode.read(self.value())


def counter(mode):
    """An action that adds one to a variable and can be repeated, and one that reads it."""
    variable, one = Variable(mode, np.int32(0)), mode.input(np.array(1, np.int32))
    return mode.effect("AssignAddVariableOp", variable.handle, one), variable.read


def ported(test, variant, op, inputs, expected, **attrs):
    """The parameters of an upstream test that is one op."""
    name = "-".join(filter(None, [test.partition(".")[2], variant]))
    return pytest.param(op, inputs, expected, attrs, id=name, marks=upstream(test))
