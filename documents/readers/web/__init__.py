"""HTML, as pages and as the bodies of e-mails.

markitdown's converter writes the Markdown. The modules here first spell out what a browser would show by other means.
"""

import re
import warnings

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markitdown.converters import HtmlConverter

from .. import marks, plain
from ..base import InputFile, Reading
from ..charsets import Decoder
from . import css, embedded, forms, formulas, lists, styles, tables

SOFT_HYPHEN = "\u00ad"
# XHTML writes empty elements like this. An HTML parser would leave them open to the end of the page.
SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|a|span|div|su[bp]|s|del|svg)(\s[^<>]*[\s\"']|\s*)/>")


def read(source: InputFile) -> Reading:
    decoder = Decoder(source.encoding)
    if source.encoding:
        html = plain.decode(source.data, source.encoding)[0]
    else:
        html = decoder.decode_or_refuse(source.data, declared_charset(source.data))
    return Reading([markdown(html)], encoding=decoder.guessed)


def declared_charset(html: bytes) -> str | None:
    """A byte order mark outranks the declaration. A declaration of UTF-16 that is legible as ASCII is false."""
    declared = EncodingDetector.find_declared_encoding(html, is_html=True) or ""
    return None if EncodingDetector.strip_byte_order_mark(html)[1] or declared.startswith("utf-16") else declared


def markdown(html: str) -> str:
    if not html.strip():
        return ""
    soup = parsed(html)
    titles = [each for each in soup.find_all("title") if not each.find_parent("svg")]
    title = " ".join(titles[0].get_text().split()) if titles else ""
    has_external_css = soup.find("link", rel="stylesheet") is not None
    for unseen in [*titles, *soup.find_all(["script", "style", "template"])]:
        unseen.clear()
    formulas.spell_out(soup)
    forms.spell_out(soup)
    embedded.leave_remarks(soup)
    lists.spell_out_labels(soup)
    styles.spell_out(soup, has_external_css=has_external_css)
    tables.normalise(soup)
    for link in soup.find_all("a"):
        keep_target(link)
    # Browsers show what follows the end of the body too, as with a footer that a mail server has added.
    for frame in soup.find_all(["html", "head", "body"]):
        frame.name = "div"
    converted = HtmlConverter().convert_string(
        str(soup), table_infer_header=True, escape_asterisks=False, escape_underscores=False
    )
    text = styles.with_strikes(converted.markdown).replace(SOFT_HYPHEN, "")
    return re.sub(r"\n\s*\n", "\n\n", text if title in text else f"# {title}\n\n{text}")


def parsed(html: str) -> BeautifulSoup:
    """Unlike markitdown's parser, lxml closes the <td> and <li> that a page leaves open."""
    with warnings.catch_warnings(action="ignore"):  # It warns of XHTML, and of a text that looks like an address.
        return BeautifulSoup(css.inlined(SELF_CLOSED.sub(r"<\1\2></\1>", html)), "lxml")


def keep_target(link: Tag) -> None:
    """markitdown keeps only web links, so write the others here. Drop links within the page."""
    target = str(link.get("href", "#")).strip()
    if target.startswith("#"):
        link.name = "span"
    elif re.match(r"(?i)(?!https?:|file:|javascript:|data:|cid:)[a-z][a-z0-9+.-]+:", target):
        link.string, link.name = marks.link(link.get_text(), target), "span"
