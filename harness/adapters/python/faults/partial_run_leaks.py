"""Each partial run keeps its handle for ever: a string with the names of its feeds and fetches."""

import ctypes
import gc

import tensorflow as tf

mallinfo2 = ctypes.CDLL(None).mallinfo2
mallinfo2.restype = type("Info", (ctypes.Structure,), {"_fields_": [("n", ctypes.c_size_t * 10)]})

with tf.Graph().as_default():
    x = tf.compat.v1.placeholder("int32")
    y = tf.negative(x, name="y" * 100_000)
    for attempt in range(5):
        with tf.compat.v1.Session() as session:
            for _ in range(10):
                session.partial_run(session.partial_run_setup([y], [x]), y, {x: 1})
        del session
        gc.collect()
        counts = mallinfo2().n  # the sum below is hblkhd + uordblks
        print(f"after {10 * (attempt + 1)}: {(counts[4] + counts[7]) // 1000} kB in use")
