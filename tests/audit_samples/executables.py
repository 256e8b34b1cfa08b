"""The smallest PE and Mach-O libraries, written byte by byte: no linker here makes them."""

from struct import pack


def pe(exports=(), imports=None, code=b"", assembly=False):
    """`imports` gives the names taken from each DLL. Every export is `code`, at 0x1F00."""
    imports, base = imports or {}, 0x1000
    body = bytearray(40 + 20 * (len(imports) + 1))  # the export and import directories

    def add(data):
        address = base + len(body)
        body.extend(data + bytes(8 - len(data) % 8))
        return address

    def table(form, values):
        return add(pack(f"<{len(values)}{form}", *values))

    count = len(exports)
    addresses, ordinals = table("I", [0x1F00] * count), table("H", range(count))
    names = table("I", [add(name.encode()) for name in sorted(exports)])
    body[:40] = pack("<12x7I", add(b"self.dll"), 1, count, count, addresses, names, ordinals)
    for number, (dll, wanted) in enumerate(imports.items()):
        thunks = table("Q", [add(b"\0\0" + name.encode()) for name in wanted])
        entry = pack("<5I", thunks, 0, 0, add(dll.encode()), thunks)
        body[40 + 20 * number : 60 + 20 * number] = entry

    optional = pack("<H22xQII16xII44x", 0x20B, 1 << 32, 0x1000, 0x200, 0x2000, 0x200)
    optional += pack("<I4I", 16, base, 40, base + 40, 20 * len(imports) + 20)
    optional += pack("<96x2I", base, 72) if assembly else b""
    machine = 0xFD1D if assembly else 0x8664  # .NET's number for code compiled ahead, for Linux
    head = pack("<2s58xI4sHH12xHH", b"MZ", 64, b"PE", machine, 1, 240, 0x2022)
    head += optional.ljust(240, b"\0") + pack("<8s4I16x", b".rdata", 0x1000, base, 0x1000, 0x200)
    return head.ljust(0x200, b"\0") + body.ljust(0xF00, b"\0") + code.ljust(0x100, b"\0")


def mach_o(exports=(), imports=(), needs=()):
    """For arm64. No exported name may be the start of another.

    `imports` may be a dict, with the number of each one's library in `needs`, from 1.
    """
    homes = imports if isinstance(imports, dict) else {}
    names = [f"_{name}\0".encode() for name in (*exports, *imports)]
    edges = names[: len(exports)]
    leaves = 2 + sum(len(edge) + 1 for edge in edges)
    trie = bytes([0, len(edges)])
    trie += b"".join(edge + bytes([leaves + 4 * n]) for n, edge in enumerate(edges))
    trie += b"\x02\0\x10\0" * len(edges)
    symbols, strings = b"", b"\0"
    for name in names:
        defined, home = name in edges, homes.get(name[1:-1].decode(), 0) << 8
        symbols += pack("<IBBHQ", len(strings), 0xF if defined else 1, defined, home, 16 * defined)
        strings += name

    commands = [
        pack("<II16s4Q4I", 0x19, 72, b"__TEXT", 0, 0x400, 0, 0x400, 5, 5, 0, 0),
        pack("<II16s4Q4I", 0x19, 72, b"__LINKEDIT", 0x400, 0x600, 0x400, 0x600, 1, 1, 0, 0),
        pack("<II32xII", 0x80000022, 48, 0x400, len(trie)),
        pack("<6I", 2, 24, 0x600, len(names), 0x800, len(strings)),
        *(pack("<3I12x64s", 0xC, 88, 24, need.encode()) for need in needs),
    ]
    head = pack("<8I", 0xFEEDFACF, 0x100000C, 0, 6, len(commands), len(b"".join(commands)), 0, 0)
    linked = b"".join(part.ljust(0x200, b"\0") for part in (trie, symbols, strings))
    return (head + b"".join(commands)).ljust(0x400, b"\0") + linked
