"""Links in Markdown to a conversation's files, in the many ways that models write them."""

import re
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt, helpers
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

ROOT = "/mnt/user-data/"
SCHEME = r"(?:sandbox:/{0,2}?)?"
ADDRESS_WITH_SPACES = re.compile(rf'{SCHEME}{ROOT}(?:[^()\n"]|\([^()\n]{{0,100}}\)){{1,800}}+(?=\))')
START_OF_A_PATH = re.compile(rf"{SCHEME}(?={ROOT})")
END_OF_A_PATH = re.compile(r"(?![A-Za-z0-9_]|\.[A-Za-z0-9])")


def path_of(address: str, paths: Mapping[str, str]) -> str | None:
    """Return the path that an address means. It may be percent-encoded, start with sandbox:, or be only the name."""
    path = re.sub(rf"^{SCHEME}/?{ROOT[1:]}", ROOT, address)
    # The parser encodes every address, and cannot tell a name with %20 in it from one that was encoded before.
    spellings = [unquote(path), path]
    return next((each for one in spellings for each in (one, f"{ROOT}outputs/{one}") if each in paths), None)


def destination(text: str, start: int, end: int) -> Any:
    """Parse a link's address, and allow spaces in a file's path, where CommonMark would end the address."""
    if found := ADDRESS_WITH_SPACES.match(text, start, end):
        return SimpleNamespace(ok=True, pos=found.end(), str=re.sub(r"\\([^\w\s]|_)", r"\1", found[0].rstrip()))
    return helpers.parseLinkDestination(text, start, end)


def as_link(token: Token, path: str) -> list[Token]:
    return [Token("link_open", "a", 1, meta={"path": path}), token, Token("link_close", "a", -1)]


def with_bare_paths(text: str, paths: Mapping[str, str], lengths: list[int]) -> Iterator[Token]:
    done = 0
    for found in START_OF_A_PATH.finditer(text):
        ends = (found.end() + length for length in lengths)
        end = next((end for end in ends if text[found.end() : end] in paths and END_OF_A_PATH.match(text, end)), None)
        if end and found.start() >= done:
            yield Token("text", "", 0, content=text[done : found.start()])
            yield from as_link(Token("text", "", 0, content=text[found.end() : end]), text[found.end() : end])
            done = end
    yield Token("text", "", 0, content=text[done:])


def linked(tokens: list[Token], paths: Mapping[str, str], lengths: list[int]) -> Iterator[Token]:
    open_links = 0
    for token in tokens:
        open_links += {"link_open": 1, "link_close": -1}.get(token.type, 0)
        if token.type in {"link_open", "image"}:
            token.meta["path"] = path_of(str(token.attrs.get("href") or token.attrs.get("src")), paths)
        if open_links or ROOT not in token.content:
            yield token
        elif token.type == "text":
            yield from with_bare_paths(token.content, paths, lengths)
        elif token.type == "code_inline" and (path := path_of(token.content, paths)):
            yield from as_link(token, path)
        else:
            yield token


def mark_paths(state: StateCore) -> None:
    if paths := state.env.get("file_urls"):
        longest_first = sorted({len(path) for path in paths}, reverse=True)
        for block in state.tokens:
            block.children = block.children and list(linked(block.children, paths, longest_first))


def find_file_links(parser: MarkdownIt) -> None:
    """A link to one of the paths in env["file_urls"] gets that path in its token's `meta`."""
    parser.helpers = SimpleNamespace(**vars(helpers) | {"parseLinkDestination": destination})  # type: ignore[assignment]
    parser.core.ruler.push("file_links", mark_paths)
