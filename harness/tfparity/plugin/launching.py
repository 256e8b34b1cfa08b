"""Running pytest on the suites, shut off from the user's own pytest configuration."""

import gc
import os
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..running.run import Run

_UNUSED_PLUGINS = """cacheprovider capture doctest faulthandler junitxml legacypath logging
    monkeypatch pastebin recwarn setuponly setupplan stepwise subtests terminalprogress
    threadexception tmpdir unittest unraisableexception warnings""".split()  # noqa: SIM905


def suites_folder() -> Path:
    return Path(str(resources.files("tfparity.suites")))


def run_pytest(
    runs: list["Run"], plugins: Sequence[object] = (), arguments: Sequence[str] = ("-pno:terminal",)
) -> None:
    """Finds and runs the cases of runs that have been launched."""
    import pytest  # only now, while the workers start

    from ..cases import fixtures
    from .front import Front

    settings, suites = runs[0].settings, suites_folder()
    command = [
        *(settings.paths or [str(suites)]),
        *(word for word in settings.narrowing if word not in settings.paths),
        f"--config-file={os.devnull}",
        f"--rootdir={suites}",
        f"--confcutdir={suites}",
        "--noconftest",
        "--disable-plugin-autoload",
        "--assert=plain",
        *(f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS),
        *arguments,
    ]
    with pytest.MonkeyPatch.context() as patch:
        for variable in [name for name in os.environ if name.startswith("PYTEST_")]:
            patch.delenv(variable)
        thresholds = gc.get_threshold()
        gc.set_threshold(10**6)  # nearly all of pytest's many objects live to the end
        try:
            pytest.main(command, [fixtures, Front(runs, not settings.timing), *plugins])
        finally:
            gc.freeze()  # or the first collection would take half a second to find that out
            gc.set_threshold(*thresholds)
