"""Applies drawings that change the meaning of words: strikes, minus signs, tick boxes and links."""

from bisect import bisect_left
from collections.abc import Callable

from .. import marks
from .drawings import THIN, Drawings, Fill, Rules
from .figures import PICTURE_REMARK, SMALLEST_PICTURE
from .geometry import Box, bounding_box, centre, middle, nearby_groups, x_overlap
from .lines import LEFT
from .paths import Path
from .strikes import strikes_among
from .word_index import WordIndex
from .words import Word, joined

DARK = 100  # on a scale from 0 for black to 255 for white
TICKS = {"x", "X", "✓", "✔", "✗", "✘", "×"}


def marked(
    words: list[Word],
    index: WordIndex,
    rules: Rules,
    paths: list[Path],
    struck: list[Box],
    glyphs_of: Callable[[Word], list[Word]],
) -> list[Word]:
    """Mark words as struck out or underlined. Split a word that is struck out only in part."""
    strokes: dict[Word, list[Box]] = {}
    for rule in rules.horizontal:
        near = [
            word
            for word in index.between(rule.top - 4, rule.top + 12)
            if word.left < rule.right + 5 and rule.left - 2 < word.right
        ]
        crossed = [word for word in near if 0.15 < (word.style.baseline - rule.top) / word.style.size < 0.5]
        if len(crossed) == 1 and is_minus_before(rule, crossed[0]) and not is_tick_of_axis(rule, rules):
            crossed[0].text, crossed[0].left = "−" + crossed[0].text, rule.left
        elif rule.width < 8 and (sides := joined_by_underscore(rule, near)):
            sides[0].text, sides[0].right, sides[1].continues = sides[0].text + "_", sides[1].left, True
        elif fits(rule, crossed) and any(sign.isalnum() for word in crossed for sign in word.text):
            for word in crossed:
                strokes.setdefault(word, []).append(rule)
        elif fits(
            rule, above := [word for word in near if 0 <= (rule.top - word.style.baseline) / word.style.size < 0.3]
        ):
            for word in above:
                word.underlined = rule.left < centre(word) < rule.right
    for box in struck:
        for word in index.between(box.top + box.height / 3, box.bottom + box.height / 3):
            if x_overlap(box, word) > 0:
                strokes.setdefault(word, []).append(box)
    for box, crossed in strikes_among(paths, index):
        for word in crossed:
            strokes.setdefault(word, []).append(box)
    if not strokes:
        return words
    return [
        part for word in words for part in (struck_parts(glyphs_of(word), strokes[word]) if word in strokes else [word])
    ]


def is_minus_before(rule: Box, word: Word) -> bool:
    size = word.style.size
    return (
        rule.width < size and -0.1 < (word.left - rule.right) / size < 0.35 and word.text.lstrip("$€£.")[:1].isdigit()
    )


def is_tick_of_axis(rule: Box, rules: Rules) -> bool:
    first = bisect_left(rules.vertical, rule.left - 1, key=LEFT)
    return any(map(rule.grown(1).touches, rules.vertical[first : bisect_left(rules.vertical, rule.right, key=LEFT)]))


def joined_by_underscore(rule: Box, near: list[Word]) -> list[Word]:
    """TeX draws an underscore as a rule."""
    level = [word for word in near if abs(word.style.baseline - rule.top) < 0.1 * word.style.size]
    sides = [word for word in level if -0.5 < rule.left - word.right < 2] + [
        word for word in level if -0.5 < word.left - rule.right < 2
    ]
    return sides if len(sides) == 2 else []


def fits(rule: Box, words: list[Word]) -> bool:
    """Whether the rule is about as wide as the words. A cell's border or a grid line runs beyond them."""
    if not words:
        return False
    size = words[0].style.size
    covered = sum(max(x_overlap(rule, word), 0) for word in words)
    return (
        covered > max(0.6 * rule.width - size / 2, 0.3 * size) and rule.width < bounding_box(words).width + 1.5 * size
    )


def struck_parts(glyphs: list[Word], strokes: list[Box]) -> list[Word]:
    for glyph in glyphs:
        glyph.struck = any(stroke.left < centre(glyph) < stroke.right for stroke in strokes)
    return joined(glyphs)


def add_links(index: WordIndex, links: list[tuple[Box, str]]) -> None:
    """A word that is a piece of the address itself needs no link."""
    for box, target in links:
        words = index.inside(box)
        text = "".join(word.text for word in words).strip(".,;:()<>")
        if not (text in target and any(sign in text for sign in "./@")):
            for word in words:
                word.link = target


def with_tick_boxes(words: list[Word], index: WordIndex, drawings: Drawings, squares: list[Box]) -> list[Word]:
    """Turn small squares beside a label into tick boxes, with the tick that is drawn or typed in them."""
    shaded = {square for square in squares for fill in drawings.fills if fills_out(fill, square)}
    # The key to a chart has squares too, but all of them are filled.
    if len(shaded) == len(squares):
        return words
    drawn = [
        *(shape.box for shape in drawings.shapes),
        *(fill.box for fill in drawings.fills if max(fill.colour) < DARK),
    ]
    boxes, ticks = [], set()
    for square in squares:
        inside = index.inside(square)
        labels = [
            word
            for word in index.between(square.top + square.height / 2, square.bottom + 4)
            if word not in inside and -x_overlap(word, square) < 3 * word.style.size
        ]
        is_ticked = bool(inside) or any(square.holds(box) and box.area < 3 * square.area for box in drawn)
        if labels and all(word.text in TICKS for word in inside) and (is_ticked or square not in shaded):
            boxes.append(Word(marks.box(is_ticked), square.left, square.right, labels[0].style, labels[0].order))
            ticks.update(inside)
    return [word for word in words if word not in ticks] + boxes


def fills_out(fill: Fill, square: Box) -> bool:
    return square.holds(fill.box) and square.area / 2 < fill.box.area < 2 * square.area


def icons_in_cells(words: list[Word], drawings: Drawings, table: Box, rules: Rules) -> list[Word]:
    """A cell with only a tick or a cross in it must not read as empty. A chart's grid holds no row labels."""
    drawn = [*drawings.pictures, *(shape.box for shape in drawings.shapes)]
    icons = [
        box
        for box, _ in nearby_groups(filter(table.holds, drawn), 1)
        if box.height > THIN and box.area < SMALLEST_PICTURE
    ]
    index, remarks = WordIndex(words if icons else []), []
    for icon in icons:
        borders = [rule.left for rule in rules.vertical if rule.top < middle(icon) < rule.bottom]
        left = max((x for x in borders if x < icon.left), default=table.left)
        right = min((x for x in borders if x > icon.right), default=table.right)
        row = [word for word in index.between(icon.top, icon.bottom + 4) if table.holds(word)]
        labels = [word for word in row if word.right <= left]
        is_alone = all(word.right <= left or word.left >= right for word in row)
        if labels and is_alone and not any(map(icon.touches, rules.horizontal)):
            remarks.append(Word(PICTURE_REMARK, icon.left, icon.right, labels[0].style, labels[0].order))
    return remarks
