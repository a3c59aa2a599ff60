"""What a reader is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from . import limits
from .remarks import OCR_REMARK
from .results import Cause, Refusal


@dataclass(frozen=True)
class InputFile:
    data: bytes
    name: str
    scanned: Mapping[int, str] = field(default_factory=dict)
    encoding: str | None = None  # chosen by the user


@dataclass(frozen=True)
class Reading:
    parts: list[str]
    unit: str | None = None  # "Page" or "Slide", when each part is one
    encoding: str | None = None
    unscanned: list[int] = field(
        default_factory=list
    )  # The parts, if there are any, lack what OCR finds on these pages.


Reader = Callable[[InputFile], Reading]


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Refusal(Cause.TOO_LARGE)


def await_scans(source: InputFile, pages: list[int]) -> Reading | None:
    check_size(len(pages), limits.SCANNED_PAGES)
    missing = [page for page in pages if page not in source.scanned]
    return Reading([], unscanned=missing) if missing else None


def scanned_text(text: str) -> str:
    return f"{OCR_REMARK}\n{text}" if text.strip() else ""


@contextmanager
def parsing() -> Iterator[None]:
    """Whatever a parser raises means that the file is not what its format demands."""
    try:
        yield
    except (Refusal, MemoryError, ImportError):
        raise
    except RecursionError as error:  # nested thousands deep
        raise Refusal(Cause.TOO_LARGE) from error
    except Exception as error:
        raise Refusal(Cause.DAMAGED) from error
