"""A conformance harness for the TensorFlow C API and its bindings."""

__version__ = "0.2.0"
