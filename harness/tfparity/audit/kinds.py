"""The kinds of finding, as SARIF's rules explain them."""

from typing import NamedTuple


class Kind(NamedTuple):
    summary: str
    effect: str
    remedy: str


KINDS = {
    "missing-symbol": Kind(
        "A binding uses a symbol that the library does not export.",
        "The binding fails to load, or fails at the first call.",
        "Remove the use, or build against this version of TensorFlow.",
    ),
    "missing-export": Kind(
        "A header declares a function that the library does not export.",
        "A program that calls it compiles, and then fails to link or load.",
        "Export the function under its C name, or leave its header out of the package.",
    ),
    "broken-header": Kind(
        "A public header does not compile from the package alone.",
        "No program that includes it can be built.",
        "Add the files that it includes to the package.",
    ),
    "wrong-platform": Kind(
        "The library's files are not for one platform.",
        "The package cannot be loaded on the platform that it is named for.",
        "Package the files of one build.",
    ),
    "argument-count": Kind(
        "The number of arguments differs from the header's.",
        "The library reads values that were never passed, or reads them in the wrong places.",
        "Declare the arguments that the header has.",
    ),
    "width": Kind(
        "A number differs from the header's in width, or in being an integer or a float.",
        "Large values are cut short, arrays are misread, and UTF-16 text ends after one letter.",
        "Use a type of the header's width, and pass strings as UTF-8.",
    ),
    "pointer-depth": Kind(
        "There is a level of pointers too many or too few.",
        "An address is taken for a value, or a value for an address.",
        "Add or remove a pointer, a ref or an array, to match the header.",
    ),
    "struct": Kind(
        "A struct differs from the header's in layout, or in being passed by value.",
        "Its fields are read from the wrong bytes.",
        "Declare the header's fields in its order, and pass the struct as the header does.",
    ),
    "void-result": Kind(
        "A result is read from a function that returns none.",
        "The value is whatever was left in a register.",
        "Declare the result as the header does.",
    ),
    "bool": Kind(
        "A one-byte boolean is marshalled at another width.",
        "False can be read as true, and an array's elements are misplaced.",
        "Use a byte, or MarshalAs(UnmanagedType.U1).",
    ),
    "freed-string": Kind(
        "The marshaller frees a string that it did not allocate.",
        "That corrupts the heap.",
        "Receive a pointer, and copy the text with Marshal.PtrToStringUTF8.",
    ),
    "uncallable": Kind(
        "The runtime refuses to call a declaration that compiles.",
        "The first call throws an exception.",
        "Give it an import attribute, and use IntPtr or a concrete SafeHandle for what is refused.",
    ),
    "enum-value": Kind(
        "A constant's value differs from the header's.",
        "The library takes it for another constant.",
        "Give it the header's value.",
    ),
}
