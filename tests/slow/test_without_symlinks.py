"""As is usual on Windows: neither the clone nor the cache folder has symlinks."""

import os
import shutil
from pathlib import Path

from running import ROOT, cases, compile_library, run_command

from tfparity.machine.prefix import prefix_environment


def test_editable_install_runs(tmp_path, tfparity):
    clone = tmp_path / "clone"
    for name in ("harness/tfparity", "suites", "fixtures"):
        shutil.copytree(ROOT / name, clone / name, symlinks=True)
    for link in filter(Path.is_symlink, list((clone / "harness/tfparity").iterdir())):
        target = link.readlink()
        link.unlink()
        link.write_text(str(target))  # as git writes it
    (clone / "suites/test_clone.py").write_text(
        'def test_only_here(binding):\n    """Here."""\n    assert binding.op_list()\n'
    )
    editable = {"PYTHONPATH": str(clone / "harness")}  # such an install adds this folder, no more

    run = tfparity("run", "--device=cpu", *cases("clone::only_here"), env=editable)

    assert run.status == 0, run.stdout + run.stderr
    assert run.outcomes["clone::only_here", "cpu"] == "passed"


def test_program_builds_and_runs_from_a_copied_prefix(tmp_path, compiler, monkeypatch):
    (header := tmp_path / "include/tensorflow/c/c_api.h").parent.mkdir(parents=True)
    header.write_text("const char *TF_Version(void);")
    source = 'const char *TF_Version(void) { return "the stand-in"; }'
    library = compile_library(compiler, source, tmp_path / "libtensorflow_cc.so.2")
    (tmp_path / "main.c").write_text(
        "#include <stdio.h>\n#include <tensorflow/c/c_api.h>\nint main() { puts(TF_Version()); }"
    )
    for method in ("symlink", "link"):
        monkeypatch.setattr(os, method, refuse)

    variables = prefix_environment(library)

    assert not any(map(Path.is_symlink, Path(variables["TFPARITY_PREFIX"]).rglob("*")))
    built = run_command(tmp_path, compiler, "main.c", "-ltensorflow", env=variables)
    assert built.status == 0, built.stderr
    assert run_command(tmp_path, "./a.out", env=variables).stdout == "the stand-in\n"


def refuse(*_, **__):
    raise PermissionError(1, "A required privilege is not held by the client")
