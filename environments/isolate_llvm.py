"""Lets PoCL's LLVM share a process with lavapipe's, which is another version.

GCC marks some of LLVM's tables as unique, and the dynamic linker then gives both versions the same
ones, so PoCL crashes. This makes them ordinary weak symbols in the given files. Lavapipe must still
load first, because PoCL makes its own symbols global.
"""

import struct
import sys
from pathlib import Path

DYNAMIC_SYMBOLS = 11
UNIQUE, WEAK = 10, 2


def weaken_unique_symbols(elf: bytearray) -> None:
    (sections,) = struct.unpack_from("<Q", elf, 0x28)
    section_bytes, count = struct.unpack_from("<HH", elf, 0x3A)
    for header in range(sections, sections + count * section_bytes, section_bytes):
        kind, start, size, symbol_bytes = struct.unpack_from("<4xI16xQQ16xQ", elf, header)
        if kind != DYNAMIC_SYMBOLS:
            continue
        for info in range(start + 4, start + size, symbol_bytes):
            if elf[info] >> 4 == UNIQUE:
                elf[info] = WEAK << 4 | elf[info] & 15


for library in {Path(name).resolve() for name in sys.argv[1:]}:
    contents = bytearray(library.read_bytes())
    weaken_unique_symbols(contents)
    # The file is a hard link into the package cache, which must stay as it is.
    patched = library.with_suffix(".patched")
    patched.write_bytes(contents)
    patched.replace(library)
