"""An ordinary use of TensorFlow's Python package. It prints the kinds of its devices."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tensorflow as tf

print(*(device.device_type for device in tf.config.list_logical_devices()))


class Line(tf.Module):
    def __init__(self):
        self.slope = tf.Variable(0.0)

    @tf.function(input_signature=[tf.TensorSpec([None])])
    def __call__(self, x):
        return tf.cond(tf.size(x) > 0, lambda: self.slope * x, lambda: x)


with tf.device("CPU:0"):
    line = Line()
    for x in tf.data.Dataset.range(200, output_type=tf.float32).batch(4):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean((line(x / 200) - x / 100) ** 2)
        line.slope.assign_sub(tape.gradient(loss, line.slope) / 2)
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(line, folder)
        assert abs(tf.saved_model.load(folder)([1.0]) - 2) < 0.1

    for _ in range(20):
        tf.strings.join([["longer than the twenty-two that fit inline"] * 3, "!"]).numpy()
        tf.experimental.dlpack.from_dlpack(tf.experimental.dlpack.to_dlpack(tf.ones(3)))
        tf.py_function(lambda x: x + 1, [tf.ones(3)], tf.float32)
        try:
            tf.matmul(tf.ones([2, 3]), tf.ones([2, 3]))
        except tf.errors.InvalidArgumentError:
            continue

with ThreadPoolExecutor(4) as pool:
    kept = list(pool.map(lambda n: tf.constant(np.arange(n)), range(200)))

for _ in range(5):
    with tf.Graph().as_default(), tf.device("CPU:0"), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder(tf.float32)
        [total] = tf.while_loop(lambda total: total < 10, lambda total: [total + 3], [x])
        assert session.run(total, {x: np.float32(3)}) == 12
