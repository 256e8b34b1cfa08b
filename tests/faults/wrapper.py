"""A library that wraps the real one. PLANTED_FAULT in the environment picks what goes wrong.

A fault is the name of any function in the signature table, which then misbehaves in the
plainest way for its result type, or the name of one of the subtler faults below.
"""

import ctypes
from collections import defaultdict

from tfparity.reference import signatures

# name: (function, C to run in its place). The arguments are a0, a1, …; `real` is the function.
SUBTLE = {
    "dimension_read_in_32_bits": ("TFE_TensorHandleDim", "return (int32_t)real(a0, a1, a2);"),
    "tensor_dimension_read_in_32_bits": ("TF_Dim", "return (int32_t)real(a0, a1);"),
    "eager_int_narrowed": ("TFE_OpSetAttrInt", "return real(a0, a1, (int32_t)a2);"),
    "graph_float_rounded": ("TF_SetAttrFloat", "return real(a0, a1, (int)(a2 * 256) / 256.0f);"),
    "string_attribute_ends_at_nul": ("TF_SetAttrString", "return real(a0, a1, a2, strlen(a2));"),
    "int_list_loses_its_last": ("TF_SetAttrIntList", "return real(a0, a1, a2, a3 ? a3 - 1 : 0);"),
    "unknown_rank_becomes_scalar": ("TF_SetAttrShape", "return real(a0, a1, a2, a3 < 0 ? 0 : a3);"),
    "string_ends_at_nul": ("TF_StringCopy", "return real(a0, a1, strlen(a1));"),
    "backing_device_is_the_device": (
        "TFE_TensorHandleBackingDeviceName",
        'return ((__typeof__(real))dlsym(RTLD_NEXT, "TFE_TensorHandleDeviceName"))(a0, a1);',
    ),
    "copy_stays_on_the_host": (
        "TFE_TensorHandleCopyToDevice",
        'return real(a0, a1, "CPU:0", a3);',
    ),
    "soft_placement_always_on": ("TFE_ContextSetSoftDevicePlacement", "return real(a0, 1, a2);"),
    "deallocator_gets_no_length": (
        "TF_NewTensor",
        "deallocator = a5; return real(a0, a1, a2, a3, a4, without_length, a6);",
    ),
    "deallocator_called_twice": (
        "TF_NewTensor",
        "deallocator = a5; return real(a0, a1, a2, a3, a4, twice, a6);",
    ),
    "deallocator_never_called": ("TF_NewTensor", "return real(a0, a1, a2, a3, a4, ignore, a6);"),
    "only_first_target_runs": (
        "TF_SessionRun",
        "return real(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9 > 1 ? 1 : a9, a10, a11);",
    ),
    "run_options_dropped": (
        "TF_SessionRun",
        "return real(a0, NULL, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11);",
    ),
    "only_first_tag_counts": (
        "TF_LoadSessionFromSavedModel",
        "return real(a0, a1, a2, a3, a4 > 1 ? 1 : a4, a5, a6, a7);",
    ),
    "message_cut_short": (
        "TF_Message",
        'static __thread char s[256]; snprintf(s, 256, "%s", (char *)real(a0)); return s;',
    ),
    "every_code_is_unknown": ("TF_GetCode", "return real(a0) ? 2 : 0;"),
}

_PRELUDE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef struct { void *operation; int index; } Port;
typedef struct { void *data; size_t length; void *deallocator; } BufferContents;
typedef struct { char is_list; int64_t list_size; int type; int64_t total_size; } AttrMetadata;
typedef struct { int ninputs; void *rest[8]; } WhileParams;

static void (*deallocator)(void *, size_t, void *);
static void without_length(void *data, size_t length, void *arg) { deallocator(data, 0, arg); }
static void twice(void *p, size_t n, void *arg) { deallocator(p, n, arg); deallocator(p, n, arg); }
static void ignore(void *data, size_t length, void *argument) {}

/* TensorFlow calls its own C API too, and only the binding's calls are to go wrong. */
static int planted(const char *fault, void *caller) {
  const char *wanted = getenv("PLANTED_FAULT");
  Dl_info from;
  return wanted && !strcmp(wanted, fault) &&
         !(dladdr(caller, &from) && strstr(from.dli_fname, "libtensorflow_"));
}
"""
_SCALARS = {
    None: "void",
    ctypes.c_int: "int",
    ctypes.c_int64: "int64_t",
    ctypes.c_size_t: "size_t",
    ctypes.c_ubyte: "unsigned char",
    ctypes.c_float: "float",
}
_SPOILT_FIELD = {
    "Port": "index++",
    "BufferContents": "length /= 2",
    "AttrMetadata": "total_size++",
    "WhileParams": "ninputs--",
}


def _c_type(ctype):
    is_struct = ctype is not None and issubclass(ctype, ctypes.Structure)
    return ctype.__name__ if is_struct else _SCALARS.get(ctype, "void *")


def _misbehaviour(result, call):
    spelt = _c_type(result)
    if spelt in _SPOILT_FIELD:
        return f"{spelt} result = {call}; result.{_SPOILT_FIELD[spelt]}; return result;"
    if result is ctypes.c_char_p:
        return 'return "wrong";'
    return {"void": "return;", "void *": "return NULL;"}.get(spelt, f"return {call} + 1;")


def source():
    subtle = defaultdict(dict)
    for fault, (function, code) in SUBTLE.items():
        subtle[function][fault] = code
    parts = [_PRELUDE]
    for name, (result, *arguments) in signatures.SIGNATURES.items():
        parameters = ", ".join(f"{_c_type(type_)} a{n}" for n, type_ in enumerate(arguments))
        call = f"real({', '.join(f'a{n}' for n in range(len(arguments)))})"
        parts += [
            f"{_c_type(result)} {name}({parameters or 'void'}) {{",
            f"  static __typeof__(&{name}) real;",
            f'  if (!real) real = dlsym(RTLD_NEXT, "{name}");',
            *(
                f'  if (planted("{fault}", __builtin_return_address(0))) {{ {code} }}'
                for fault, code in {name: _misbehaviour(result, call), **subtle[name]}.items()
            ),
            f"  return {call};\n}}",
        ]
    return "\n".join(parts)
