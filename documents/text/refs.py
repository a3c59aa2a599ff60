"""The short name by which a model cites a place in a file."""

import hashlib
import string

from documents.models import StoredFile

# The digit keeps a ref from being a word. Refs are hashes, so one that a model invents is unlikely to match any.
PATTERN = r"[a-z][0-9][a-z0-9]{3}"
ALPHABETS = [string.ascii_lowercase, string.digits, *[string.ascii_lowercase + string.digits] * 3]


def ref_to(file: StoredFile, offset: int, length: int) -> str:
    return ref_in(file.pk, offset, length)


def ref_in(file_id: str, offset: int, length: int) -> str:
    return ref_from(f"{file_id} {offset} {length}")


def ref_from(description: str) -> str:
    digest = hashlib.sha256(description.encode()).digest()
    return "".join(alphabet[byte % len(alphabet)] for alphabet, byte in zip(ALPHABETS, digest, strict=False))
