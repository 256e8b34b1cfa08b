"""DllImports that compile, and that .NET then refuses to call."""

from collections.abc import Iterator

from . import declarations as d
from .csharp_constants import choice
from .csharp_names import Project
from .csharp_syntax import Syntax, argument, attribute, last_word
from .csharp_types import FORMS, NUMBER_FORMS, Marshaller


def refusals(method: Syntax, project: Project) -> Iterator[str]:
    slots = [("the result", method, method.field("returns") or method.field("type"))]
    parameters = method.inside("parameter_list", "parameter")
    slots += [(f"argument {n}", p, p.field("type")) for n, p in enumerate(parameters, 1)]
    for name, owner, written in slots:
        is_result = owner is method
        given = attribute(owner, "MarshalAs", target="return" if is_result else "")
        if written and (form := choice(argument(given), project)) != "CustomMarshaler":
            received = is_result or bool(owner.modifiers & {"ref", "out"})
            if why := _refusal(_plain(written, project), is_result, received, project):
                yield f"{name} is {why}"
            elif form in FORMS and _is_other_number(_plain(written, project), form, project):
                yield f"{name} is {written.text}, which cannot be marshalled as {form}"


def _refusal(written: Syntax, is_result: bool, received: bool, project: Project) -> str:
    if written.kind == "array_type":
        if is_result:
            return "an array, whose length the marshaller cannot know"
        if (element := _plain(written.children()[0], project)).kind == "array_type":
            return "an array of arrays, which the marshaller does not convert"
        if _handle(element, project):
            return "an array of handles, which the marshaller does not convert"
    elif written.kind == "generic_name" and written.children()[0].text in ("Span", "ReadOnlySpan"):
        return "a span, which only LibraryImport converts"
    elif received and (handle := _handle(written, project)) not in ("", "concrete"):
        return f"{handle}, which the marshaller can pass but cannot make"
    return ""


def _is_other_number(written: Syntax, form: str, project: Project) -> bool:
    """MarshalAs may restate a number's width, but not change it."""
    return form not in NUMBER_FORMS.get(Marshaller(project).type(written), [form])


def _handle(written: Syntax, project: Project) -> str:
    """Which sort of handle it is, if any."""
    if written.kind == "pointer_type" or Marshaller(project).type(written) != d.Pointer():
        return ""
    if parts := project.lookup(written.text.removeprefix("global::"), written):
        is_abstract = any("abstract" in part.modifiers for part in parts)
        return "an abstract handle" if is_abstract else "concrete"
    return {"HandleRef": "a HandleRef", "Delegate": ""}.get(
        last_word(written), "an abstract handle"
    )


def _plain(written: Syntax, project: Project) -> Syntax:
    """Without its `?`, and past any alias."""
    if written.kind == "nullable_type":
        return _plain(written.children()[0], project)
    alias = project.alias(written.text, written)
    return _plain(alias, project) if alias else written
