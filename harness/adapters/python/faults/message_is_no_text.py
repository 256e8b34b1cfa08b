"""An error whose message is not UTF-8 arrives as a UnicodeDecodeError, without its code or text."""

import tensorflow as tf


def in_a_session(data: bytes) -> None:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        session.run(tf.strings.to_number(data))


for run in (tf.strings.to_number, in_a_session):
    for data in (b"text", b"\xff"):
        try:
            run(data)
        except Exception as error:
            print(f"{run.__name__}({data!r}): {type(error).__name__}")
