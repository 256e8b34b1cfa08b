"""The wrapper of ImageSummary fails eagerly, at the default of its tensor attribute."""

import tensorflow as tf

tf.raw_ops.ImageSummary(tag="image", tensor=tf.zeros([1, 2, 2, 3]))
