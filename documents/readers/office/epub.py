"""Reads an epub, whose chapters are web pages."""

import posixpath
import re
from urllib.parse import unquote

from .. import web
from ..base import Reading
from ..charsets import Decoder
from ..results import Cause, Refusal
from .package import Package

ENCRYPTION = "META-INF/encryption.xml"  # A book without DRM can have it too, for its fonts.
STYLE_SHEET = re.compile(r"""<link\b[^<>]*?\bhref=["']([^"'<>]+\.css)["'][^<>]*>""", re.I)
LINK_WITHIN_THE_BOOK = re.compile(r"""(<a\b[^<>]*?)\shref=(?:"[^":<>]*"|'[^':<>]*')""", re.I)
TITLE = re.compile(r"<title\b[^<>]*>[^<>]*</title>", re.I)  # E-book readers do not show a chapter's <title>.


def read(package: Package, encoding: str | None) -> Reading:
    if ENCRYPTION in package and re.search(rb'URI="[^"]+\.x?html?"', package[ENCRYPTION]):
        raise Refusal(Cause.PASSWORD)
    main = package.tree("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book = package.tree(main)
    files = {item.get("id"): beside(main, item.get("href", "")) for item in book.iter("{*}item")}
    names = dict.fromkeys(files.get(entry.get("idref"), "") for entry in book.iter("{*}itemref"))
    title = book.findtext(".//{*}title", "").strip()
    authors = ", ".join(each.text.strip() for each in book.iter("{*}creator") if each.text)
    decoder = Decoder(encoding)
    chapters = [chapter(package, name, decoder) for name in names]
    return Reading([f"# {title}" if title else "", authors, *chapters], encoding=decoder.guessed)


def beside(name: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(address.partition("#")[0])))


def chapter(package: Package, name: str, decoder: Decoder) -> str:
    if name not in package:
        return "[This page could not be read.]"

    def style_sheet(link: re.Match[str]) -> str:
        path = beside(name, link[1])
        return f"<style>{package[path].decode(errors='replace')}</style>" if path in package else ""

    html = decoder.decode_or_refuse(package[name], web.declared_charset(package[name]))
    return web.markdown(STYLE_SHEET.sub(style_sheet, LINK_WITHIN_THE_BOOK.sub(r"\1", TITLE.sub("", html, 1))))
