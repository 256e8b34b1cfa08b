"""Ops on strings, which only the CPU has. The oracles are Python's own methods."""

import base64
import re

import numpy as np

from .entry import Op, ints


def each(function):
    return lambda *arrays, **attrs: np.vectorize(lambda *items: function(*items, **attrs), "O")(
        *arrays
    )


def text(name, function, *operands, **attrs):
    def inputs(d):
        return [
            d.values(d.shape),
            *(np.array(x, object if type(x) is bytes else np.int32) for x in operands),
        ]

    never = "" if name == "StringLength" else "long"  # each string costs time
    return Op(name, inputs, each(function), "string", attrs, never=never)


def written(make):
    """Strings that the op can read."""
    return lambda d: [np.asarray(each(make)(d.integers(d.shape, 999, -999)), object)]


def replaced(string, pattern, rewrite, replace_global):
    return re.sub(pattern, rewrite, string, count=0 if replace_global else 1)


def split(strings, separator, maxsplit):
    rows = [string.split(separator.item(), maxsplit) for string in strings]
    places = [(n, k) for n, row in enumerate(rows) for k in range(len(row))]
    return (
        np.array(places),
        [word for row in rows for word in row],
        np.array([len(rows), max(map(len, rows))]),
    )


def code_points(strings, input_encoding):
    decoded = [string.decode() for string in strings]
    return np.cumsum([0, *map(len, decoded)]), np.array(list(map(ord, "".join(decoded))))


def joined(strings, axis, keep_dims, separator):
    return np.array([[separator.join(row)] for row in strings], object)


OPS = [
    text("StringLength", lambda s, unit: len(s.decode()), unit=b"UTF8_CHAR"),
    text("StringLower", bytes.lower),
    text("StringUpper", lambda s, encoding: s.decode().upper().encode(), encoding=b"utf-8"),
    text("StringStrip", bytes.strip),
    text(
        "Substr", lambda s, start, count, unit: s.decode()[:count].encode(), 0, 3, unit=b"UTF8_CHAR"
    ),
    text("RegexFullMatch", lambda s, pattern: bool(re.fullmatch(pattern, s)), b"[A-Z].*|4."),
    text("RegexReplace", replaced, b"([a-e])", b"<\\1>", replace_global=False),
    text(
        "StaticRegexReplace", replaced, pattern=b"[a-e]", rewrite="é".encode(), replace_global=True
    ),
    text("EncodeBase64", lambda s, pad: base64.urlsafe_b64encode(s), pad=True),
    Op(
        "DecodeBase64",
        written(lambda n: base64.urlsafe_b64encode(b"%d\0~~" % n)),
        each(base64.urlsafe_b64decode),
        "string",
        never="long",
    ),
    Op(
        "StringToNumber",
        written(lambda n: b" %d.5e1" % n),
        each(float),
        "string",
        {"out_type": "float64"},
        never="long",
    ),
    Op(
        "AsString",
        lambda d: [d.values(d.shape)],
        each(lambda x, precision, width, fill: b"%0*.*f" % (width, precision, x)),
        attrs={"precision": 4, "width": 9, "fill": b"0"},
        never="long",
    ),
    Op(
        "DecodeRaw",
        lambda d: [np.array([b"\0\1\xff\xfe", b"abcd"], object)],
        lambda strings, little_endian: np.array([np.frombuffer(s, ">i2") for s in strings]),
        "string",
        {"out_type": "int16", "little_endian": False},
    ),
    Op(
        "StringJoin",
        lambda d: [[d.values(d.shape), d.values(()), d.values(d.shape)]],
        lambda parts, separator: each(lambda *words: separator.join(words))(*parts),
        "string",
        {"separator": "é".encode()},
        never="long",
    ),
    Op(
        "ReduceJoin",
        lambda d: [d.values((2, d.size())), *ints(1)],
        joined,
        "string",
        {"keep_dims": True, "separator": b", "},
    ),
    Op(
        "StringSplitV2",
        lambda d: [d.values((9,)), np.array(b" ", object)],
        split,
        "string",
        {"maxsplit": 1},
    ),
    Op(
        "UnicodeDecode",
        lambda d: [d.values((9,))],
        code_points,
        "string",
        {"input_encoding": b"UTF-8"},
    ),
]
