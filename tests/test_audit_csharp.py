"""C# declarations against TensorFlow's real headers."""

import pytest

from tfparity.audit import csharp
from tfparity.audit.bindings import check_declarations
from tfparity.audit.findings import Audit
from tfparity.audit.headers import Headers
from tfparity.machine.library import find_headers

TYPES = """
global using size_t = System.UIntPtr;
namespace Binding.Types;
abstract class Base : SafeHandleZeroOrMinusOneIsInvalid {}
sealed partial class Handle {}
sealed partial class Handle : Base, IDisposable {}
readonly record struct Wrapper(IntPtr Value);
struct Output { public IntPtr Op { get; set; } int index; static long made; int Twice => 2; }
struct Backwards { int index; IntPtr op; }
struct Wide { IntPtr op; long index; }
[StructLayout(LayoutKind.Sequential, Pack = 4)] struct Packed { IntPtr op; int index; }
[StructLayout(LayoutKind.Explicit)]
struct Placed { [FieldOffset(0)] IntPtr op; [FieldOffset(8)] int index; }
struct Metadata { bool isList; long size; int type; long total; }
struct Buffer { IntPtr data; size_t length; Release release; }
delegate void Release(ref Buffer buffer);
delegate void Free(IntPtr data, size_t length, IntPtr argument);
delegate void NarrowFree(IntPtr data, int length, IntPtr argument);
enum Small : byte { Float = 1 }
[StructLayout(LayoutKind.Auto)] struct Loose { IntPtr op; int index; }
static class Names {
    public const string Library = "lib" + "tensorflow";
    public const CharSet Wide = CharSet.Unicode, Narrow = CharSet.Ansi;
    public const UnmanagedType Text = UnmanagedType.LPWStr;
    public const bool No = false;
}
"""
NEW_TENSOR = "Handle TF_NewTensor(int t, long[] d, int n, void* p, size_t s, {} f, IntPtr a)"
SET_TARGET = "void TF_SetTarget(Handle o, string target)"
GET_SHAPE = "void TF_GraphGetTensorShape(Handle g, Output o, {} dims, int n, Handle s)"


@pytest.fixture(scope="module")
def headers(library):
    return Headers(find_headers(library))


@pytest.fixture
def audit(headers, tmp_path):
    def audit(members, top="", encode=str.encode):
        text = f"{top}\nusing Binding.Types;\nnamespace Binding {{ class Api {{\n{members}\n}} }}"
        (tmp_path / "Api.cs").write_bytes(encode(text))
        (tmp_path / "Types.cs").write_bytes(encode(TYPES))
        found = Audit(library="", version="", headers="", paths=[])
        binding = csharp.read(sorted(tmp_path.rglob("*.cs")))
        check_declarations(binding, headers, headers.functions.__contains__, found)
        return found

    return audit


def imported(declaration, options=""):
    return f"[DllImport(Names.Library{options})] static extern unsafe {declaration};"


def verdicts(found):
    return [f"{finding.severity} {finding.kind}" for finding in found.findings]


@pytest.mark.parametrize(
    "declaration",
    [
        "long TF_Dim(Handle? tensor, int index)",
        "Int64 TF_Dim(Wrapper tensor, global::System.UInt32 index)",
        "size_t TF_TensorByteSize(HandleRef tensor)",
        "void TF_DeleteGraph(Wrapper* graph)",
        "void TF_AddInput(IntPtr d, Output input)",
        "void TF_AddInput(IntPtr d, Placed input)",
        "void TF_AddInputList(IntPtr d, Output[] inputs, int n)",
        "Buffer TF_GetBuffer(Buffer* buffer)",
        "IntPtr TF_GraphNextOperation(Handle g, ref IntPtr position)",
        "void TF_SetAttrBool(IntPtr d, string n, [MarshalAs(UnmanagedType.U1)] bool value)",
        "void TF_SetAttrBoolList(IntPtr d, byte[] n, bool* values, int count)",
        "void TF_SetTarget(Handle o, [MarshalAs(UnmanagedType.AnsiBStr)] string target)",
        "void TF_DeleteGraph(SafeHandle graph)",
        "void TF_DeleteGraph(ref byte graph)",
        "long TF_Dim(Handle t, [MarshalAs(UnmanagedType.U4)] int index)",
        "Handle? TF_NewGraph()",
        "void* TF_NewGraph()",
        "void TF_FinishOperation(IntPtr d, Handle status)",
        NEW_TENSOR.format("Free"),
        NEW_TENSOR.format("delegate* unmanaged<void*, nuint, void*, void>"),
        GET_SHAPE.format("out long"),
    ],
)
def test_a_right_declaration_raises_nothing(audit, declaration):
    found = audit(imported(declaration))

    assert (found.checked, found.findings, found.unresolved) == (1, [], [])


@pytest.mark.parametrize(
    ("verdict", "declaration"),
    [
        ("error missing-symbol", "size_t TF_StringEncodedSize(size_t n)"),
        ("error argument-count", "Handle TFE_NewExecutor(bool asynchronous)"),
        ("error width", "int TF_Dim(Handle t, int index)"),
        ("error width", "long TF_NumDims(Handle t)"),
        ("error width", "void TF_SetAttrInt(IntPtr d, string n, int value)"),
        ("error width", "void TF_SetAttrFloat(IntPtr d, string n, double value)"),
        ("error width", "void TF_SetAttrFloat(IntPtr d, string n, int value)"),
        ("error width", "void TF_SetAttrType(IntPtr d, string n, Small value)"),
        ("error width", "void TF_DeleteGraph(int graph)"),
        ("error struct", "void TF_AddInput(IntPtr d, Wide input)"),
        ("error width", "void TF_AddInputList(IntPtr d, IntPtr[] inputs, int n)"),
        ("error width", GET_SHAPE.format("int[]")),
        ("error width", NEW_TENSOR.format("NarrowFree")),
        ("warning width", "long TF_Dim(Handle t, long index)"),
        ("warning width", "void TF_DeleteGraph(long graph)"),
        ("error pointer-depth", GET_SHAPE.format("ref long[]")),
        ("error pointer-depth", "void TF_DeleteGraph(ref Wrapper graph)"),
        ("error pointer-depth", "long TF_Dim(Handle t, ref int index)"),
        ("error pointer-depth", "IntPtr TF_GraphOperationByName(string name, Handle graph)"),
        ("error pointer-depth", "void TF_DeleteGraph(byte[] graph)"),
        ("error pointer-depth", "void TF_DeleteStatus(out int status)"),
        ("error struct", "void TF_GraphToGraphDef(Handle g, string buffer, Handle s)"),
        ("error struct", "void TF_AddInput(IntPtr d, ref Output input)"),
        ("error struct", "void TF_AddInput(IntPtr d, Backwards input)"),
        ("error struct", "void TF_AddInputList(IntPtr d, Packed[] inputs, int n)"),
        ("error struct", "IntPtr TF_GetBuffer(Handle buffer)"),
        ("error struct", "void TF_GetBuffer(Handle buffer)"),
        ("error void-result", "int TF_DeleteGraph(Handle graph)"),
        ("warning bool", "bool TFE_ContextHasFunction(Handle c, string name)"),
        ("warning bool", "Metadata TF_OperationGetAttrMetadata(IntPtr o, string n, Handle s)"),
        ("error bool", "void TF_SetAttrBoolList(IntPtr d, string n, bool[] values, int count)"),
        *(
            ("error width", f"void TF_SetTarget(Handle o, [MarshalAs(UnmanagedType.{f})] string t)")
            for f in ("BStr", "TBStr", "LPTStr", "LPWStr")
        ),
        ("error width", "void TF_SetTarget(Handle o, [MarshalAs(Names.Text)] string t)"),
        ("error uncallable", "long TF_Dim(Handle t, [MarshalAs(UnmanagedType.I8)] int index)"),
        ("error uncallable", "void TF_SetAttrShapeList(nint d, nint n, long[][] a, nint r, int c)"),
        ("error uncallable", "HandleRef TF_NewGraph()"),
        ("error uncallable", "SafeHandle TF_NewGraph()"),
        ("error uncallable", "Base? TF_NewGraph()"),
        ("error uncallable", "byte[] TF_TensorData(Handle t)"),
        ("error uncallable", "void TFE_OpAddInputList(Handle o, Handle[] all, int n, Handle s)"),
        ("error uncallable", "void TFE_Execute(Handle o, out HandleRef r, ref int n, Handle s)"),
        ("error uncallable", "void TF_AddInputList(IntPtr d, Span<Output> inputs, int n)"),
        ("error freed-string", "string TF_Message(Handle status)"),
        ("warning freed-string", "string TF_GraphDebugString(Handle g, out size_t n)"),
    ],
)
def test_a_wrong_declaration_gets_one_finding(audit, verdict, declaration):
    assert verdicts(audit(imported(declaration))) == [verdict]


def test_attributes_choose_the_symbol_and_the_marshalling(audit):
    found = audit(
        imported("int Size(Handle t, int i)", ', EntryPoint = "TF_" + nameof(Dim)')
        + imported("void TF_SetTarget(Handle o, string t)", ", CharSet = CharSet.Unicode")
        + """[System.Runtime.InteropServices.LibraryImportAttribute("tensorflow.dll")]
        [return: MarshalAs(UnmanagedType.I1)]
        static partial bool TFE_ContextHasFunction(Handle c, byte* name);
        [LibraryImport("tensorflow")]
        static partial void TF_AddInputList(IntPtr d, ReadOnlySpan<Output> inputs, int n);"""
    )

    assert [finding.id for finding in found.findings] == ["width::TF_Dim", "width::TF_SetTarget"]
    assert found.checked == 4


@pytest.mark.parametrize(
    ("default", "options", "expected"),
    [
        ("Ansi", ", CharSet = CharSet.Auto", ["error width"]),
        ("Ansi", ", CharSet = Names.Wide", ["error width"]),
        ("Unicode", ", CharSet = Names.Narrow", []),
        ("Unicode", "", ["error width"]),
        ("Auto", "", ["error width"]),
        ("Unicode", ", CharSet = CharSet.Ansi", []),
    ],
)
def test_the_character_set_is_the_imports_or_the_modules(
    audit, tmp_path, default, options, expected
):
    (tmp_path / "Module.cs").write_text(f"[module: DefaultCharSet(CharSet.{default})]")

    assert verdicts(audit(imported(SET_TARGET, options))) == expected


def test_a_modules_character_set_stays_in_its_project(audit, tmp_path):
    (tmp_path / "Other").mkdir()
    (tmp_path / "Other/Other.csproj").touch()
    (tmp_path / "Other/Module.cs").write_text("[module: DefaultCharSet(CharSet.Unicode)]")

    assert verdicts(audit(imported(SET_TARGET))) == []


def test_an_extern_with_no_import_is_an_error(audit):
    found = audit(
        "[return: MarshalAs(UnmanagedType.I8)] static extern long TF_Dim(Handle t, int i);"
    )

    assert [finding.id for finding in found.findings] == ["uncallable::TF_Dim"]


def test_the_nearest_meaning_of_a_name_wins(audit):
    declaration = imported("void TF_AddInput(IntPtr d, Output input)")

    assert verdicts(audit(declaration + "struct Output { int a, b; }")) == ["error struct"]
    assert verdicts(audit(declaration, "using Output = Binding.Types.Wide;")) == ["error struct"]


def test_enum_values_are_compared_by_name(audit):
    found = audit(
        imported("Kind TF_TensorType(Handle t)")
        + "enum Kind { Float = 0x1, Double, UInt8, Int32 = (1 << 1) | Float, Mine = 99 }"
        + "enum TF_Code { TF_OK, TF_CANCELLED, TF_NOT_FOUND }"
    )

    assert {(finding.binding, finding.header) for finding in found.findings} == {
        ("UInt8", "TF_UINT8 = 4"),
        ("TF_NOT_FOUND", "TSL_NOT_FOUND = 5"),
    }
    assert [left.message for left in found.unresolved] == ["the header has no constants like Mine"]


def test_each_branch_that_can_be_built_is_audited(audit):
    lines = [
        *("#if false", imported("void TF_Never()"), "#elif !(A || B)", imported("void TF_Plain()")),
        *("#elif A && B", imported("void TF_Both()"), "#else", imported("void TF_One()"), "#endif"),
        imported("Size TF_TensorByteSize(Handle t)"),
    ]
    found = audit("\n".join(lines), "#if A\nusing Size = int;\n#else\nusing Size = long;\n#endif")

    assert {f.symbol for f in found.findings} == {
        "TF_Plain",
        "TF_Both",
        "TF_One",
        "TF_TensorByteSize",
    }
    assert (found.checked, len(found.findings)) == (4, 4)
    assert [left.line for left in found.unresolved] == [9]  # that of TF_Never


@pytest.mark.parametrize(
    ("members", "why"),
    [
        (imported("Foreign TF_NumDims(Handle t)"), "the type Foreign is not in these sources"),
        (imported("int TF_NumDims([MarshalUsing(typeof(M))] int t)"), "custom marshaller"),
        (imported(SET_TARGET, ", CharSet = Elsewhere.Set"), "marshalled as Set"),
        (imported("void TF_SetTarget(Handle o, [MarshalAs(21)] string t)"), "MarshalAs(21)"),
        (imported("int TF_NumDims(Handle t)", ", PreserveSig = Names.No"), "PreserveSig"),
        (imported("void TF_AddInput(IntPtr d, Loose input)"), "the layout of Loose"),
        (imported("void TF_DeleteBuffer(byte[] buffer)"), "it is bytes"),
        (f"#if A && B && !C\n{imported('void TF_Gone()')}\n#endif", "#if leaves it out"),
        ('IntPtr gone = NativeLibrary.GetExport(library, "TF_Gone");', "at run time"),
        (imported("void F()", ", EntryPoint = Elsewhere.Name"), "EntryPoint of F"),
        (imported("void TF_DeleteGraph(Loop g)") + "struct Loop { Loop a; }", "defined by itself"),
        (imported("int TF_NumDims(Handle t,, int)"), "could not be parsed"),
        ('[DllImport("tensorflowlite_c")] static extern void TfLiteRun();', "another library"),
        ("static extern void Mine();", "has no DllImport"),
        ('[Native("tensorflow")] static extern void TF_DeleteGraph(int g);', "whether Native"),
        ("[DllImport(Elsewhere.Name)] static extern void TF_Mine();", "library's name"),
    ],
)
def test_what_cannot_be_resolved_is_said_and_not_guessed(audit, members, why):
    found = audit(members)

    assert found.findings == []
    assert why in found.unresolved[0].message


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_files_as_windows_saves_them_read_like_clean_ones(audit, encoding):
    members = f"// café\n#if A\n{imported('int TF_Dim(Handle t, int i)')}\n#endif"
    saved = audit(members, encode=lambda text: text.replace("\n", "\r\n").encode(encoding))

    assert saved == audit(members)
    assert [finding.line for finding in saved.findings] == [6]
