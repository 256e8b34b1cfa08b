"""`tfparity audit`, on small packages that the tests make."""

import json
import sys

import pytest
from audit_samples.archives import write
from audit_samples.executables import mach_o, pe
from running import compile_library, run_command

HEADER = """#pragma once
#include <stdint.h>
#define TF_CAPI_EXPORT __attribute__((visibility("default")))
extern "C" {
TF_CAPI_EXPORT const char* TF_Version(void);
TF_CAPI_EXPORT int64_t TF_Dim(void* tensor, int index);
%s
}
"""
LOST = "TF_CAPI_EXPORT void TF_Lost(void);"
BINDING = 'class A {\n[DllImport("tensorflow")] static extern %s TF_Dim(IntPtr t, %s i); }'


def findings(done):
    return {
        f"{f['severity']} {f['kind']}::{f['symbol']}" for f in json.loads(done.stdout)["findings"]
    }


@pytest.fixture
def package(tmp_path):
    """Writes files into the package, beside a header."""

    def package(files, declarations=""):
        for name, content in {
            "include/tensorflow/c/c_api.h": HEADER % declarations,
            **files,
        }.items():
            write(tmp_path / "tf" / name, content)
        return tmp_path / "tf"

    return package


@pytest.fixture
def audit(tfparity, package, tmp_path):
    """Audits against a sound package for Windows, which takes no compiler to make."""
    package({"lib/tensorflow.dll": pe(["TF_Version", "TF_Dim"])})
    write(tmp_path / "src/A.cs", BINDING % ("int", "int"))
    return lambda *arguments: tfparity("audit", "--library", "tf", *arguments)


@pytest.fixture(params=["gnu", "sysv"])
def elf(request, package, compiler):
    lib = package({"lib/README": ""}, LOST) / "lib"
    style = f"-Wl,--hash-style={request.param}"
    compile_library(compiler, "void TF_Dim() {}", lib / "libtensorflow_framework.so", style)
    source = "void TF_Dim(), TF_Lost(); void TF_Version() { TF_Dim(); TF_Lost(); }"
    link = [style, f"-L{lib}", "-ltensorflow_framework"]
    compile_library(compiler, source, lib / "libtensorflow.so.2.19.1", *link)
    return lib


def test_elf_exports_count_the_libraries_that_it_loads(tfparity, elf, tmp_path):
    write(tmp_path / "known", "missing-export::* library<2.19  # not for this version\n")

    done = tfparity("audit", "--library", "tf", "--json", "--known-failures", "known")

    assert (done.status, findings(done)) == (1, {"error missing-export::TF_Lost"})
    assert json.loads(done.stdout)["stale"] == []
    (elf / "libtensorflow_framework.so").unlink()
    done = tfparity("audit", "--library", "tf")
    done.assert_could_not_run("loads libtensorflow_framework.so, which is not with it")


@pytest.mark.parametrize(
    "files",
    [
        {
            "tensorflow.dll": pe(["TF_Version"], {"more.dll": ["TF_Dim"]}),
            "more.dll": pe(["TF_Dim"]),
            "plugin.dll": pe([], {"tensorflow.dll": ["TF_Dim", "TFE_Gone"], "c.dll": ["malloc"]}),
        },
        {
            "libtensorflow.dylib": mach_o(["TF_Version"], ["TF_Lost"], ["@rpath/more.dylib"]),
            "more.dylib": mach_o(["TF_Dim"]),
            "plugin.dylib": mach_o([], ["TF_Dim", "TFE_Gone", "malloc"]),
        },
    ],
    ids=["PE", "Mach-O"],
)
def test_other_platforms_are_read_too(tfparity, package, files):
    plugin = next(package(files, LOST).glob("plugin.*"))

    assert findings(tfparity("audit", "--library", "tf", "--json")) == {
        "error missing-export::TF_Lost"
    }
    done = tfparity("audit", "--library", "tf", "--json", plugin)
    assert findings(done) == {"error missing-symbol::TFE_Gone"}


def test_a_plugin_is_held_to_the_real_library(tfparity, compiler, tmp_path):
    source = """void TF_NewStatus(), TF_StringEncodedSize(), TSL_Maybe() __attribute__((weak));
        void TF_InitKernel() { TF_NewStatus(); TF_StringEncodedSize(); TSL_Maybe(); }"""
    compile_library(compiler, source, tmp_path / "plugin.so")

    assert findings(tfparity("audit", "--json", ".")) == {
        "error missing-symbol::TF_StringEncodedSize",
        "warning missing-symbol::TSL_Maybe",
    }


def test_a_sound_package_passes(audit):
    done = audit()

    assert done.status == 0
    assert "The library exports 2 of 2 functions" in done.stdout


def test_faults_of_packaging_are_found(audit, package):
    package(
        {
            "include/tensorflow/c/tf_tensor.h": '#include "tf_buffer.h"\nextern "C" {}',
            "include/tensorflow/c/tf_status.h": "TF_CAPI_EXPORT void TF_Needy(void);",
            "include/tensorflow/c/env.h": '#include <stdio.h>\nextern "C" {}',
            "include/tensorflow/c/helper.h": '#include <vector>\n#include "core/types.pb.h"',
            "include/tensorflow/c/fine.h": '#include <vector>\n#include "tensorflow/c/c_api.h"',
            "lib/libtensorflow_framework.dylib": mach_o(["TF_Dim"]),
        }
    )

    assert findings(audit("--json")) == {
        *(f"error broken-header::tensorflow/c/{n}.h" for n in ("tf_tensor", "tf_status", "helper")),
        "error wrong-platform::libtensorflow_framework.dylib",
    }


def test_a_macos_build_under_a_linux_name_is_found(tfparity, package):
    package({"lib/libtensorflow.so.2": mach_o(["TF_Version", "TF_Dim"])})

    done = tfparity("audit", "--library", "tf", "--json")

    assert findings(done) == {"error wrong-platform::libtensorflow.so.2"}


def test_each_output_places_the_finding_and_shows_both_declarations(audit):
    sides = ["int TF_Dim(IntPtr t, int i)", "int64_t TF_Dim(void* tensor, int index)"]
    terminal, as_json, sarif = audit("src"), audit("src", "--json"), audit("src", "--sarif")

    assert [terminal.status, as_json.status, sarif.status] == [1, 1, 1]
    for phrase in (*sides, "error width::TF_Dim  src/A.cs:2", "declares 1 of 2 functions"):
        assert phrase in terminal.stdout
    [found] = json.loads(as_json.stdout)["findings"]
    assert [found[key] for key in ("file", "line", "binding", "header")] == ["src/A.cs", 2, *sides]
    [result] = json.loads(sarif.stdout)["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("width", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/A.cs"},
        "region": {"startLine": 2, "startColumn": 45, "endLine": 2, "endColumn": 51},
    }


def test_a_warning_alone_is_status_0(audit, tmp_path):
    write(tmp_path / "src/A.cs", BINDING % ("long", "long"))

    done = audit("src", "--json")

    assert (done.status, findings(done)) == (0, {"warning width::TF_Dim"})


def test_known_findings_are_accepted_and_stale_entries_are_not(audit, tmp_path):
    write(tmp_path / "known", "\ufeffwidth::TF_D*  # small tensors only\r\n")
    accepted = audit("src", "--known-failures", "known", "--sarif")
    write(tmp_path / "src/A.cs", BINDING % ("long", "int"))
    stale = audit("src", "--known-failures", "known")

    assert (accepted.status, stale.status) == (0, 1)
    assert '"justification": "small tensors only"' in accepted.stdout
    assert "Stale: width::TF_D*" in stale.stdout


def test_a_damaged_binary_in_a_folder_is_named_and_the_rest_audited(audit, tmp_path):
    write(tmp_path / "src/bin/cut.dll", pe()[:900])

    done = audit("src", "--json")

    assert findings(done) == {"error width::TF_Dim"}
    assert [left["file"] for left in json.loads(done.stdout)["unresolved"]] == ["src/bin/cut.dll"]


def test_foreign_text_stays_text(audit, tmp_path):
    write(tmp_path / "odd/[red]\x1b[2J.cs", BINDING % ("int", "/* \x9b */ int"))

    terminal, as_json = audit("odd").stdout, audit("odd", "--json").stdout

    assert r"[red]\x1b[2J.cs" in terminal
    assert not {"\x1b", "\x9b"} & set(terminal + as_json)


@pytest.mark.parametrize(
    ("files", "arguments", "phrase"),
    [
        ({}, ["absent"], "absent is not a file or a folder"),
        ({"docs/a.txt": ""}, ["src", "docs"], "docs holds nothing to audit"),
        ({"b.cs": "class B {}"}, ["b.cs"], "b.cs holds nothing to audit"),
        ({"b.dll": pe([], {"libc.dll": ["malloc"]})}, ["b.dll"], "b.dll holds nothing to audit"),
        ({"b.cs": bytes(2**24 + 1)}, ["b.cs"], "over the limit of 16 MiB"),
        ({"b.so": b"\x7fELF\x02\x01"}, ["b.so"], "b.so is damaged"),
        ({"b.dylib": mach_o(["TF_Dim"])[:900]}, ["b.dylib"], "b.dylib is damaged"),
        ({"tf/lib/tensorflow.dll": pe(["TF_Dim"])[:900]}, [], "tensorflow.dll is damaged"),
        ({"tf/lib/tensorflow.dll": "<html>"}, [], "is not an ELF, PE or Mach-O file"),
        ({"tf/lib/tensorflow.dll": pe(["other"])}, [], "exports none of TensorFlow's C API"),
        ({"a/b/c.dll": pe(["TF_Version"])}, ["--library", "a/b/c.dll"], "comes with no headers"),
        ({}, ["--headers", "src"], "src holds no C API headers"),
        ({"tf/include/tensorflow/c/c_api.h": "nonsense"}, ["src"], "does not compile"),
        ({"k": "a device=gpu # b"}, ["--known-failures", "k"], "names a device"),
        ({"k": "a library>2 # b"}, ["--known-failures", "k"], "version is not known"),
        ({}, ["--json", "--sarif"], "both print"),
    ],
)
def test_bad_input_is_status_2(audit, tmp_path, files, arguments, phrase):
    for name, content in files.items():
        write(tmp_path / name, content)

    audit(*arguments).assert_could_not_run(phrase)


def test_without_the_extra_the_remedy_is_given(tmp_path):
    program = "import sys; sys.modules['lief'] = None; from tfparity.cli import app; app()"

    done = run_command(tmp_path, sys.executable, "-c", program, "audit")

    done.assert_could_not_run("needs lief", ".[audit]")
