from dataclasses import dataclass, field
from enum import StrEnum, auto


class Cause(StrEnum):
    PASSWORD = auto()
    DAMAGED = auto()
    TOO_LARGE = auto()
    TOO_SLOW = auto()
    BINARY = auto()  # neither text in an encoding we read nor a known format
    CRASHED = auto()


class Refusal(Exception):
    """The file gives no text, for a reason that its owner can be told."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


@dataclass(frozen=True)
class Converted:
    encoding: str | None  # set only when a legacy encoding was guessed
    pages: list[int]  # the character offset at which each page or slide starts
    plain: bool  # a text file served as itself
    unscanned: list[int] = field(default_factory=list)  # the pages that OCR has yet to read


@dataclass(frozen=True)
class NeedsScan:
    """The file has no text at all without OCR."""

    pages: list[int]  # counted from 1
