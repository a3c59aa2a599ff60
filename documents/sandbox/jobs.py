"""Jobs that run in the child process. Each imports only the parsers that it needs."""

from collections.abc import Mapping
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from documents.filetypes import HEAD_BYTES, Kind, ReadAs, identify, needs_converter
from documents.readers import limits
from documents.readers.base import InputFile, check_size, parsing
from documents.readers.plain import decode
from documents.readers.results import Converted
from documents.sandbox.markitdown_import import import_markitdown


def warm_up() -> None:
    """Load what a PDF needs, the commonest file by far."""
    import_markitdown()
    for module in ("engine", "pdf"):
        import_module(f"documents.readers.{module}")


def convert(source: Path, name: str, target: Path, scanned: Mapping[int, str], read_as: ReadAs) -> dict[str, Any]:
    check_size(source.stat().st_size, limits.MEMORY_BYTES)
    data = source.read_bytes()
    if needs_converter(name, data[:HEAD_BYTES], as_source=read_as.as_source):
        from documents.readers import engine

        result = engine.convert(InputFile(data, name, scanned, read_as.encoding))
        if result.unscanned and not result.markdown:
            return {"needs_scan": result.unscanned}
        text = result.markdown
        converted = Converted(result.encoding, result.pages, plain=False, unscanned=result.unscanned)
    else:
        text, guessed = decode(data, read_as.encoding)
        converted = Converted(guessed, [], plain=True)
    target.write_text(text, encoding="utf-8", newline="")
    return asdict(converted)


def scan_page(source: Path, name: str, page: int) -> str:
    from documents.readers import images, ocr, pdf

    with source.open("rb") as file:
        kind = identify(name, file.read(HEAD_BYTES))
    if kind not in {Kind.PDF, Kind.IMAGE}:
        from documents.readers import mail

        return mail.scan_attachment(InputFile(source.read_bytes(), name), page, scan_page)
    with parsing():
        image = pdf.render_for_ocr(source, page) if kind is Kind.PDF else images.frame(source, page)
    return ocr.recognise(image)
