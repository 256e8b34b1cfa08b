"""Which of a compiled binding's imports are TensorFlow's to supply."""

from pathlib import Path

import pytest
from audit_samples.archives import write
from audit_samples.executables import mach_o, pe
from running import compile_library

from tfparity.audit.running import run_audit

GRAPH = "_ZNK10tensorflow5Scope5graphEv"
LOG = "_ZN3tsl8internal10LogMessageC1EPKci"
LOCK = "_ZN4absl12lts_202508145Mutex4lockEv"
TO_STRING = "_ZNK4absl4CordcvNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEEv"
TEMPLATE = "_ZN6google8protobuf5Arena6CreateIN10tensorflow7NodeDefEEEPT_v"
APPEND = "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKcm"


@pytest.fixture
def elf(compiler, tmp_path, monkeypatch):
    """Makes a library with these exports and imports, which loads `needs`."""
    monkeypatch.chdir(tmp_path)

    def elf(path, exports=(), imports=(), needs=(), flags=()):
        lines = [f"void {name}() {{}}" for name in exports]
        lines += [f"void {name}(); void* use_{name} = {name};" for name in imports]
        flags = [f"-Wl,-soname,{write(Path(path), '').name},--no-as-needed", *needs, *flags]
        return compile_library(compiler, "\n".join(lines), Path(path), *flags)

    elf("tf/libtensorflow_cc.so.2", ["TF_Version", GRAPH])
    return elf


def audit(path, known=None):
    return run_audit([Path(path)], Path("tf"), None, known)


def missing(found):
    return {finding.symbol for finding in found.findings}


def test_missing_cxx_symbols_are_named_as_in_the_source(elf):
    wanted = [GRAPH, LOG, LOCK, TO_STRING, TEMPLATE, "AbslInternalWake", "_ZTVN3tsl3EnvE"]
    elf("jni.so", imports=[*wanted, APPEND, "_Znwm", "dlopen", "_ZTHN3tsl5localE"])
    known = write(Path("known"), "missing-symbol::absl::*  # rebuilt for each release")

    found = audit("jni.so", known)

    assert missing(found) == {
        "tsl::internal::LogMessage::LogMessage",
        "tsl::Env",
        "absl::lts_20250814::Mutex::lock",
        "absl::Cord::operator",
        "google::protobuf::Arena::Create",
        "AbslInternalWake",
    }
    assert (found.count("error"), found.unresolved) == (4, [])
    [log] = (finding for finding in found.findings if LOG in finding.message)
    assert log.binding == "tsl::internal::LogMessage::LogMessage(char const*, int)"


def test_its_own_libraries_may_supply_it_but_not_its_own_tensorflow(elf):
    write(Path("versions"), "tensorflow { global: *; };")
    flags = ["-Wl,--version-script=versions"]
    old = elf("jar/libtensorflow_cc.so.2", [LOG, "TfLiteRun"], flags=flags)
    helper = elf("jar/libhelper.so", [LOCK, "TF_Helper"])
    elf("jar/jni.so", imports=[LOG, "TfLiteRun", LOCK, "TF_Helper"], needs=[old, helper])

    found = audit("jar")

    assert missing(found) == {"tsl::internal::LogMessage::LogMessage", "TfLiteRun"}
    assert found.unresolved == []


def test_what_the_system_may_supply_is_listed_and_not_blamed(elf):
    system = elf("system/libabsl_synchronization.so", [LOCK, "cuInit"])
    other_build = elf("system/libtensorflow.so.2")
    elf("plugin.so", imports=[GRAPH, LOCK, "cuInit"], needs=[system, other_build])

    found = audit("plugin.so")

    assert found.findings == []
    assert "loads libtensorflow.so.2, and was held to" in found.unresolved[0].message
    assert "exports absl::lts_20250814::Mutex::lock, cuInit," in found.unresolved[1].message


def test_the_python_packages_library_supplies_those_that_load_it(elf):
    pythons = elf("tf/python/_pywrap_tensorflow_internal.so", [LOG])
    elf("plugins/loads.so", imports=[LOG], needs=[pythons])
    elf("plugins/does_not.so", imports=[LOG])

    assert [finding.file for finding in audit("plugins").findings] == ["plugins/does_not.so"]


def test_cxx_names_of_another_platform_are_not_compared(elf):
    write(Path("a.dylib"), mach_o([], [LOG, "TF_Gone"]))

    found = audit("a.dylib")

    assert missing(found) == {"TF_Gone"}
    assert "only the C API" in found.unresolved[0].message


@pytest.mark.parametrize(
    ("name", "library", "plugin"),
    [
        (
            "tensorflow.dll",
            pe(["TF_Version"]),
            pe([], {"tensorflow.dll": ["?Run@any@@YAXH@Z"], "b.dll": ["?f@tensorflow@@YAXXZ"]}),
        ),
        (
            "libtensorflow.dylib",
            mach_o(["TF_Version"]),
            mach_o([], {"_ZN3any3RunEi": 1, GRAPH: 2}, ["@rpath/libtensorflow.dylib", "b.dylib"]),
        ),
    ],
    ids=["PE", "Mach-O"],
)
def test_an_import_that_names_its_library_is_taken_at_its_word(
    tmp_path, monkeypatch, name, library, plugin
):
    monkeypatch.chdir(tmp_path)
    write(Path("tf", name), library)

    found = audit(write(Path("plugin"), plugin))

    assert (missing(found), found.unresolved) == ({"any::Run"}, [])


def test_an_assembly_that_names_the_c_api_is_listed_as_not_read(tfparity, tmp_path):
    write(tmp_path / "tf/tensorflow.dll", pe(["TF_Version"]))
    write(tmp_path / "bin/native.dll", pe([], {"tensorflow.dll": ["TF_Version"]}))
    write(tmp_path / "bin/Binding.dll", pe(code=b"\0TF_NewGraph\0", assembly=True))
    write(tmp_path / "bin/Json.dll", pe(assembly=True))

    done = tfparity("audit", "--library", "tf", "bin")

    assert (done.status, done.stderr) == (0, "")
    assert "bin/Binding.dll" in done.stdout
    assert "errors: 0, not checked: 1" in done.stdout
