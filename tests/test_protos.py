"""The declared subset of TensorFlow's messages."""

import sys

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from running import ROOT, run_command

from tfparity.contract import protos


def test_protos_match_tensorflows_own():
    compared = run_command(ROOT, sys.executable, ROOT / "tests/compare_protos.py")

    assert compared.status == 0, compared.stderr[-500:]


def test_descriptor_set_is_current(program, tmp_path):
    """If not, run the command at the top of protos.proto."""
    committed, fresh = protos.DESCRIPTOR_SET, tmp_path / "fresh.binpb"

    made = run_command(
        committed.parent, program("protoc"), f"--descriptor_set_out={fresh}", "protos.proto"
    )

    assert made.status == 0, made.stderr
    parse = FileDescriptorSet.FromString
    assert parse(committed.read_bytes()) == parse(fresh.read_bytes())
