"""`tfparity watch` with a device, and with children that it could miss."""

from watching import watch_json


def test_emulated_gpu_is_seen_and_a_failed_command_is_named(tfparity, built):
    command = ["sh", "-c", '"$0"; exit 7', built("devices")]

    done = tfparity("watch", "--device", "emulated-gpu", "--", *command)

    assert (done.status, done.stdout.split()) == (1, ["CPU", "GPU", "GPU"])
    assert "Failed: no findings; the command failed with exit status 7" in done.stderr
    assert watch_json(done)["functions"]["TF_DeviceListType"] == 3


def test_children_in_the_background_or_without_the_monitor_are_not_lost(tfparity, built):
    script = '(sleep 0.2; "$0" >/dev/null) & sleep 1 | env -u LD_PRELOAD "$1" &'

    done = tfparity("watch", "--", "sh", "-c", script, built("devices"), built("puppet"))

    assert done.status == 2
    assert "TFE_NewContext" in watch_json(done)["functions"]
    assert "loaded TensorFlow without the monitor" in done.stderr
