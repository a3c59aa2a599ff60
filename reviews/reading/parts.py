"""Cuts a document into overlapping parts that fit the model's context beside the questions and their answers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from django.utils.translation import gettext as _

from agent.tokens import BYTES_PER_TOKEN, cut_to_tokens, estimate, low_estimate
from core.errors import Unprocessable
from documents.models import Document
from documents.text.slices import read_slice
from reviews.models import Column
from reviews.reading import prompt

# The context keeps this much free for each answer, and for the reasoning and the heading that come with a call.
RESERVE_PER_COLUMN, RESERVE_PER_CALL = 200, 1000
LIKELY_TOKENS_PER_ANSWER = 60
LIKELY_BYTES_PER_TOKEN = 4
MIN_PART_TOKENS = 400
# A clause that is no longer than the overlap lies whole in one part, wherever the cut falls.
OVERLAP_CHARS = 3000
MAX_OVERLAP_SHARE = 0.25
BREAKS = (r"\n\n", r"\n", r"[.!?;]\s|[。！？；]", r"\s")


@dataclass(frozen=True)
class PartSize:
    context_tokens: int
    # The most that a part's text may take, by the cautious estimate.
    tokens: int
    # What a call probably costs besides that text.
    likely_overhead: int

    @classmethod
    def of(cls, instructions: str, columns: Sequence[Column], context_tokens: int) -> Self:
        empty = prompt.request(instructions, columns)
        reserve = min(RESERVE_PER_CALL + RESERVE_PER_COLUMN * len(columns), context_tokens // 4)
        overhead = low_estimate(empty) + LIKELY_TOKENS_PER_ANSWER * len(columns)
        return cls(context_tokens, context_tokens - reserve - estimate(empty), overhead)

    def check(self) -> None:
        if self.tokens < MIN_PART_TOKENS:
            message = _(
                "The questions and the project's instructions leave no room for a document in the model's context "
                "of %(tokens)d tokens. Shorten them, or choose a model with a larger context."
            )
            raise Unprocessable(message % {"tokens": self.context_tokens})

    def likely_tokens(self, text_bytes: int) -> int:
        """Estimate what a text costs, in and out, if no call has to be repeated."""
        part_bytes = max(self.tokens, MIN_PART_TOKENS) * BYTES_PER_TOKEN
        overlap = min(OVERLAP_CHARS, int(part_bytes * MAX_OVERLAP_SHARE))
        calls = max(math.ceil((text_bytes - overlap) / (part_bytes - overlap)), 1)
        return (text_bytes + (calls - 1) * overlap) // LIKELY_BYTES_PER_TOKEN + calls * self.likely_overhead


def last_break(text: str, within: int) -> int:
    """Return the offset after the best break among the text's last characters, or else its length."""
    for pattern in BREAKS:
        if found := list(re.compile(pattern).finditer(text, len(text) - within)):
            return found[-1].end()
    return len(text)


def end_of_part(document: Document, start: int, tokens: int) -> int:
    text = cut_to_tokens(read_slice(document, start, tokens * BYTES_PER_TOKEN), tokens)
    is_last = start + len(text) >= document.text_chars
    return start + (len(text) if is_last else last_break(text, len(text) // 10))


def start_of_next(part: str, start: int) -> int:
    before_overlap = part[: len(part) - min(OVERLAP_CHARS, int(len(part) * MAX_OVERLAP_SHARE))]
    return start + last_break(before_overlap, min(len(before_overlap) // 10, OVERLAP_CHARS // 5))
