"""Each verb's arguments and result on the wire, derived from its method."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

import msgspec

from .codec import Codec, Objects, codec_for
from .verbs import KINDS

# Starts each reply, so that whatever else reaches standard output is just passed over.
REPLY_MARK = b"@tfparity "
MAX_MESSAGE_BYTES = 128 * 2**20


class Verb:
    """One method of the contract. Its wire types are built on first use, to start quickly."""

    def __init__(self, kind: str, attribute: str) -> None:
        member = getattr(KINDS[kind], attribute)
        self.kind, self.attribute, self.name = kind, attribute, f"{kind}.{attribute}"
        self.is_property = isinstance(member, property)
        self.method: Callable[..., Any] = member.fget if self.is_property else member
        self.capability: str = getattr(self.method, "capability", vars(KINDS[kind])["capability"])

    @functools.cached_property
    def signature(self) -> inspect.Signature:
        """Without `self`, and with each annotation describing the whole argument."""
        hints = get_type_hints(self.method, include_extras=True)
        parameters = []
        for parameter in list(inspect.signature(self.method).parameters.values())[1:]:
            hint = hints[parameter.name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                hint = list[hint]  # type: ignore[valid-type]
            elif parameter.kind is parameter.VAR_KEYWORD:
                hint = dict[str, hint]  # type: ignore[valid-type]
            parameters.append(parameter.replace(annotation=hint))
        return inspect.Signature(parameters, return_annotation=hints["return"])

    @functools.cached_property
    def arguments(self) -> dict[str, Codec]:
        return {name: codec_for(p.annotation) for name, p in self.signature.parameters.items()}

    @functools.cached_property
    def _kinds(self) -> dict[str, Any]:
        return {name: parameter.kind for name, parameter in self.signature.parameters.items()}

    @functools.cached_property
    def result(self) -> Codec:
        return codec_for(self.signature.return_annotation)

    @functools.cached_property
    def args_type(self) -> type[msgspec.Struct]:
        fields = [(name, codec.wire) for name, codec in self.arguments.items()]
        return msgspec.defstruct(self.name, fields)

    @functools.cached_property
    def _result_decoder(self) -> msgspec.json.Decoder[Any]:
        return msgspec.json.Decoder(self.result.wire)

    @functools.cached_property
    def bind(self) -> Callable[..., dict[str, Any]]:
        """Gives every argument by name, with defaults filled in: adapters need not know them.

        It is compiled, since `Signature.bind` would take a fifth of a request's time.
        """
        bare = [p.replace(annotation=p.empty) for p in self.signature.parameters.values()]
        named = ", ".join(f"{p.name!r}: {p.name}" for p in bare)
        return eval(f"lambda {str(inspect.Signature(bare))[1:-1]}: {{{named}}}")  # type: ignore[no-any-return]

    def encode_args(self, arguments: dict[str, Any], objects: Objects) -> msgspec.Raw:
        wire = {name: self.arguments[name].pack(v, objects) for name, v in arguments.items()}
        return msgspec.Raw(msgspec.json.encode(wire))

    def decode_args(self, args: msgspec.Raw, objects: Objects) -> dict[str, Any]:
        wire = msgspec.json.decode(args, type=self.args_type)
        return {name: c.unpack(getattr(wire, name), objects) for name, c in self.arguments.items()}

    def encode_result(self, value: Any, objects: Objects) -> msgspec.Raw:
        return msgspec.Raw(msgspec.json.encode(self.result.pack(value, objects)))

    def decode_result(self, result: msgspec.Raw, objects: Objects) -> Any:
        return self.result.unpack(self._result_decoder.decode(result), objects)

    def invoke(self, target: Any, arguments: dict[str, Any]) -> Any:
        """Carry the verb out on a Python object."""
        member = getattr(target, self.attribute)
        if self.is_property:
            return member
        positional, keywords = list[Any](), dict[str, Any]()
        for name, kind in self._kinds.items():
            match kind:
                case inspect.Parameter.VAR_POSITIONAL:
                    positional += arguments[name]
                case inspect.Parameter.VAR_KEYWORD:
                    keywords |= arguments[name]
                case inspect.Parameter.KEYWORD_ONLY:
                    keywords[name] = arguments[name]
                case _:
                    positional.append(arguments[name])
        return member(*positional, **keywords)


VERBS = {
    f"{kind}.{attribute}": Verb(kind, attribute)
    for kind, protocol in KINDS.items()
    for attribute in dir(protocol)
    if not attribute.startswith("_") and attribute != "capability"
}
