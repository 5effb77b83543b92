"""The escapes of ev(5), for the judges here."""

import re

LETTERS = {b"t": b"\t", b"n": b"\n", b"r": b"\r", b"\\": b"\\"}


def unescape(text: bytes) -> bytes:
    return re.sub(
        rb"\\(x..|.)", lambda m: LETTERS.get(m[1]) or bytes.fromhex(m[1][1:].decode()), text
    )
