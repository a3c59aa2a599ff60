"""OCR skips a glyph that its model does not know, without lowering its score. This finds the leftover ink."""

import unicodedata
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .marks import UNKNOWN_GLYPH

# A letter's ink may lie this many line heights from where it was recognised.
REACH, WIDE_REACH = 0.36, 0.65
WIDE_LETTERS = "mwMW@%—…"
SMALLEST_GLYPH = 0.16


class CheckedLine(NamedTuple):
    text: str  # with U+FFFD for each run of skipped glyphs
    unread: float  # the share of its ink


def checked(text: str, places: list[float], picture: NDArray[Any]) -> CheckedLine:
    """`places` has the position of each character but the spaces, from 0 at the picture's left to 1 at its right."""
    height, width = picture.shape[:2]
    ink = inked_columns(picture)
    unread = ink.copy()
    letters = [(index, character) for index, character in enumerate(text) if not character.isspace()]
    for (_, character), place in zip(letters, places, strict=True):
        is_wide = character in WIDE_LETTERS or unicodedata.east_asian_width(character) in "WF"
        reach = height * (WIDE_REACH if is_wide else REACH)
        unread[max(round(place * width - reach), 0) : round(place * width + reach)] = False
    bounds = [0, *(round(place * width) for place in places), width]
    pieces = [*text, ""]
    for number, index in enumerate([*(index for index, _ in letters), len(text)]):
        if unread[bounds[number] : bounds[number + 1]].sum() > SMALLEST_GLYPH * height:
            pieces[index] = UNKNOWN_GLYPH + pieces[index]
    return CheckedLine(" ".join("".join(pieces).split()), unread.sum() / max(ink.sum(), 1))


def inked_columns(picture: NDArray[Any]) -> NDArray[np.bool_]:
    """Look only at the height of small letters, where neither an underline nor the next line reaches."""
    height = picture.shape[0]
    grey = picture.mean(axis=2)
    contrast = np.abs(grey - np.median(grey))
    ink = contrast[round(0.3 * height) : round(0.65 * height)] > max(np.percentile(contrast, 98) / 2, 25)
    return np.asarray(ink.any(axis=0))
