"""What a message consists of, in whichever format it was saved."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    data: bytes
    charset: str | None = None


@dataclass(frozen=True)
class AttachedMessage:
    pieces: Iterator["Piece"]


Piece = str | Attachment | AttachedMessage


def heading(fields: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {' '.join(value.split())}" for name, value in fields.items() if value.strip())
