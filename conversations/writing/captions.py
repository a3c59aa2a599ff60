"""A picture that stands alone in its paragraph gets its description as a caption."""

import re
from collections.abc import Sequence

from markdown_it.token import Token

from conversations.writing.pieces import Span, spans_of, text_of
from core.markdown import parser

FILE_NAME = re.compile(r".*\.(?:svg|png|jpe?g|gif|webp)", re.I)
# A paragraph that adds no more letters than this to the description, such as "Figure 12", is a caption already.
MAX_LABEL_LETTERS = 12


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def caption_of(inline: Token, following: str) -> list[Span]:
    """There is none if it would repeat words in the picture, such as a chart's title, or the paragraph below."""
    spans = [span for span in spans_of(inline) if span.picture or span.text.strip()]
    if len(spans) != 1 or not (picture := spans[0].picture) or FILE_NAME.fullmatch(spans[0].text):
        return []
    caption = list(spans_of(parser.parseInline(spans[0].text, {})[0]))
    own, below = letters_of(text_of(caption)), letters_of(following)
    is_repeated = own in letters_of(picture.words) or (own in below and len(below) <= len(own) + MAX_LABEL_LETTERS)
    return [] if is_repeated else caption


def add_captions(tokens: Sequence[Token]) -> None:
    """The token that opens such a paragraph gets the spans of the caption in its `meta`."""
    for at, token in enumerate(tokens):
        if token.type == "paragraph_open" and "![" in tokens[at + 1].content:
            after = tokens[at + 3 : at + 5]
            is_text = after and after[0].type == "paragraph_open" and "![" not in after[1].content
            token.meta["spans"] = caption_of(tokens[at + 1], after[1].content if is_text else "")
