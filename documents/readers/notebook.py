"""Jupyter notebooks, with the outputs that markitdown's own converter leaves out."""

import json
import re
from collections.abc import Iterator
from typing import Any

from . import plain, web
from .base import InputFile, Reading

PICTURE = re.compile(r"!\[([^\[\]]*)\]\([^()]*\)|<img\b[^<>]*>")


def read(source: InputFile) -> Reading:
    notebook = json.loads(plain.decode(source.data, source.encoding)[0] if source.encoding else source.data)
    language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
    return Reading([text for cell in notebook["cells"] for text in cell_texts(cell, language)])


def cell_texts(cell: dict[str, Any], language: str) -> Iterator[str]:
    text = "".join(cell["source"])
    yield fenced(text, language) if cell["cell_type"] == "code" else PICTURE.sub(picture_remark, text)
    yield from map(output_text, cell.get("outputs", []))


def picture_remark(picture: re.Match[str]) -> str:
    return web.markdown(picture[0]) if picture[1] is None else web.embedded.remark_on("Picture", picture[1])


def output_text(output: dict[str, Any]) -> str:
    """An output has several forms. The plain form of a chart or a page is only the name of a Python object."""
    data = output.get("data", {})
    error = f"{output['ename']}: {output['evalue']}" if "ename" in output else ""
    plain_form = plain.without_terminal_codes("".join(output.get("text") or data.get("text/plain") or error))
    if written := "".join(data.get("text/markdown") or "") or web.markdown("".join(data.get("text/html", ""))):
        return f"[Output]\n{written}"
    unread = ", ".join(form for form in data if form.startswith(("image/", "video/", "application/vnd.")))
    shown = "".join(data.get("text/latex", "")) or plain_form
    lines = [f"[Output]\n{fenced(shown, '')}"] if shown.strip() else []
    if unread or not lines:
        lines.append(f"[Output, not read: {unread or ', '.join(data) or 'blank'}]")
    return "\n".join(lines)


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}" if text.strip() else ""
