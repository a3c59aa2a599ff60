"""Renders untrusted Markdown as HTML that can run nothing and load nothing."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any, TypeVar

import nh3
import pygments
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from core.east_asian import AddressFinder, read_bold_without_spaces
from core.file_links import ROOT, find_file_links
from core.formulas import mathml
from core.formulas.delimiters import find_formulas
from core.notations import read_notations

T = TypeVar("T")

MAX_HIGHLIGHTED_CHARS = 20_000
LEXING_SECONDS_AT_LEAST = 0.005
LEXING_SECONDS_PER_CHAR = 0.00003
# Lexers backtrack on long whitespace and long lines, and cannot be interrupted there. Real code has neither.
OVERLONG_RUN = re.compile(r"(?<!\s)\s{200}|^.{1000}", re.M)
# Percent-encoding makes an address up to twelve times as long as it was typed.
LINK_CHARS_PER_CHAR = 20
MARKUP = re.compile(r"[][\\`*<>&#|~$]|(?<![^\W_])_|_(?![^\W_])")
# Brackets are escaped as entities, because \[ and \] would enclose a formula.
ESCAPES = {"[": "&#91;", "]": "&#93;"}
ATTRIBUTES = {
    "*": {"class", "tabindex"},
    "a": {"href", "title", "data-file"},
    "ol": {"start"},
    "div": {"data-language", "dir"},
    "span": {"data-source"},
    "math": {"display"},
    "annotation": {"encoding"},
    **{tag: set(mathml.ATTRIBUTES) for tag in mathml.TAGS},
}
# The cleaner lets no relative address through, so a link to a file gets its address afterwards.
LINK_TO_A_FILE = re.compile(r'<a data-file="(\d+)"[^>]*>')

# markdown-it pads short table rows to the header's width. Its own limit lets a kilobyte grow into a megabyte.
vars(import_module("markdown_it.rules_block.table"))["MAX_AUTOCOMPLETED_CELLS"] = 1000

parser = MarkdownIt("gfm-like", {"html": False, "breaks": True})
# Otherwise a file name such as notes.md would become a link to Moldova.
parser.linkify = AddressFinder(options={"fuzzy_link": False, "fuzzy_email": False})
cleaner = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS - {"img"}) | mathml.TAGS | {"math", "semantics", "annotation"},
    attributes=ATTRIBUTES,
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    set_tag_attribute_values={"a": {"target": "_blank"}} | {tag: {"dir": "auto"} for tag in ("ul", "ol", "blockquote")},
)


def within_budget(tokens: Iterable[T], chars: int) -> Iterator[T]:
    """Some lexers take quadratic time on some input. Such a block stays plain."""
    deadline = time.thread_time() + LEXING_SECONDS_AT_LEAST + chars * LEXING_SECONDS_PER_CHAR
    for token in tokens:
        if time.thread_time() > deadline:
            raise TimeoutError
        yield token


def highlighted(code: str, language: str) -> str:
    if not language or len(code) > MAX_HIGHLIGHTED_CHARS or OVERLONG_RUN.search(code):
        return code
    try:
        tokens = get_lexer_by_name(language, stripnl=False).get_tokens(code)
        return SafeString(pygments.format(within_budget(tokens, len(code)), HtmlFormatter(nowrap=True)))
    except (ClassNotFound, TimeoutError):
        return code


def code_block(_renderer: Any, tokens: Sequence[Token], at: int, *_rest: Any) -> str:
    language = "".join(tokens[at].info.split()[:1])[:30]
    html = '<div class="code" data-language="{}"><pre tabindex="0"><code>{}</code></pre></div>'
    return format_html(html, language, highlighted(tokens[at].content, language))


def affordable_address(token: Token, attribute: str, env: dict[str, Any]) -> str:
    """A reference link repeats its address wherever it is used. Once that outgrows the text, links become words."""
    address = str(token.attrs[attribute])
    env["link_chars_left"] -= len(address) + len(str(token.attrs.get("title", "")))
    return address if env["link_chars_left"] >= 0 else ""


def link_to_a_file(path: str, env: dict[str, Any]) -> str:
    env["linked_paths"].append(path)
    return f'<a data-file="{len(env["linked_paths"]) - 1}">'


def link(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: dict[str, Any]) -> str:
    if path := tokens[at].meta.get("path"):
        return link_to_a_file(path, env)
    return str(renderer.renderToken(tokens, at, options, env)) if affordable_address(tokens[at], "href", env) else "<a>"


def image_as_link(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: dict[str, Any]) -> str:
    """Loading an image would send its address, and whatever a document had put there, to a stranger."""
    if path := tokens[at].meta.get("path"):
        return link_to_a_file(path, env) + format_html("{}</a>", tokens[at].content or path)
    address = affordable_address(tokens[at], "src", env)
    return format_html('<a href="{}">{}</a>', address, tokens[at].content or address)


def cell(_renderer: Any, tokens: Sequence[Token], at: int, *_rest: Any) -> str:
    """The content policy forbids the style attribute that would carry the alignment."""
    alignment = str(tokens[at].attrs.get("style", "")).removeprefix("text-align:")
    return f'<{tokens[at].tag} class="{alignment}">' if alignment else f"<{tokens[at].tag}>"


RULES: dict[str, Any] = {
    "fence": code_block,
    "code_block": code_block,
    "link_open": link,
    "image": image_as_link,
    "th_open": cell,
    "td_open": cell,
    "formula": lambda _renderer, tokens, at, *_: mathml.formula_html(tokens[at].content),
    "note_mark": lambda _renderer, tokens, at, *_: escape(tokens[at].content),
    "table_open": lambda *_: '<div class="table" tabindex="0" dir="auto"><table>',
    "table_close": lambda *_: "</table></div>",
}
for name, rule in RULES.items():
    parser.add_render_rule(name, rule)
parser.use(read_notations).use(read_bold_without_spaces).use(find_formulas).use(find_file_links)


def to_html(text: str, file_urls: Mapping[str, str] | None = None) -> SafeString:
    """`file_urls` maps the path of each file or page that the text may link to, to its URL."""
    paths: list[str] = []
    urls = file_urls or {}

    def opening_tag(found: re.Match[str]) -> str:
        path = paths[int(found[1])]
        return format_html('<a href="{}"{}>', urls[path], " download" if path.startswith(ROOT) else "")

    env = {"link_chars_left": LINK_CHARS_PER_CHAR * len(text), "file_urls": urls, "linked_paths": paths}
    return mark_safe(LINK_TO_A_FILE.sub(opening_tag, cleaner.clean(parser.render(text, env))))


def without_markup(text: str) -> str:
    def words_of(block: Token) -> str:
        return "".join(" " if token.tag == "br" else token.content for token in block.children or [block])

    return " ".join(filter(None, map(words_of, parser.parse(text))))


def escaped(text: str) -> str:
    """Return Markdown that renders as exactly this text, on one line."""
    return MARKUP.sub(lambda found: ESCAPES.get(found[0], f"\\{found[0]}"), " ".join(text.split()))


def settled_length(text: str) -> int:
    """Return the length of a streaming text's complete blocks, which nothing added later can change."""
    starts = [token.map[0] for token in parser.parse(text, {"is_growing": True}) if token.level == 0 and token.map]
    # The last block may yet turn out to continue the one before it, as "2" does when it becomes "2. Next".
    if len(starts) < 3:
        return 0
    return [found.end() for found in re.finditer(r"\r\n?|\n", text)][starts[-2] - 1]
