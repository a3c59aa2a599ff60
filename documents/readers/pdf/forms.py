"""Sets the answers of a form beside their labels."""

from operator import attrgetter

from .annotations import Field
from .fonts import Font
from .geometry import Box, middle, x_overlap
from .words import LEADER, Style, Word

ANSWER_SIZE = 10.0
BLANKS = "_☐□❑❏"
NEED_NO_COLON = (":", "：", "?", "$", "€", "£")


def with_answers(words: list[Word], fields: list[Field]) -> list[Word]:
    answered = [field for field in fields if field.value]
    words = [word for word in words if not any(is_replaced(word, field) for field in answered)]
    printed = [word for word in words if not LEADER.fullmatch(word.text)]
    answers: dict[Word, str] = {}
    for field in answered:
        box = field.box
        line = [word for word in printed if is_level(word, box)]
        neighbours = [
            other.box for other in fields if other is not field and other.box.top < middle(box) < other.box.bottom
        ]
        label = None if field.is_tick_box else label_of(box, line, text_above(box, printed), neighbours)
        if label and label not in answers:
            answers[label] = field.value
        else:
            words.append(in_place(field, line, is_alone=not (line or neighbours)))
    # As part of its label, an answer takes no room and cannot run into the text that follows.
    for label, answer in answers.items():
        label.text += f" {answer}" if label.text.endswith(NEED_NO_COLON) else f": {answer}"
    return words


def in_place(field: Field, line: list[Word], is_alone: bool) -> Word:
    box = field.box
    nearest = min(line, key=lambda word: abs(word.left - box.left), default=None)
    style = nearest.style if nearest else Style(Font(""), ANSWER_SIZE, middle(box) + 0.3 * ANSWER_SIZE)
    text = f"{field.name}: {field.value}" if is_alone else field.value
    return Word(
        text, box.left, min(box.right, box.left + len(text) * style.size), style, nearest.order if nearest else 0
    )


def is_replaced(word: Word, field: Field) -> bool:
    """Whether the word is the blank or box printed under the field, or a printed copy of its value."""
    return (not word.text.strip(BLANKS) or word.text in field.value.split()) and field.box.grown(2).holds(word)


def is_level(word: Word, box: Box) -> bool:
    """Whether the word is level with the field's first lines."""
    return box.top - 2 < middle(word) < min(box.bottom, box.top + 3 * word.style.size) + 2


def text_above(box: Box, words: list[Word]) -> list[Word]:
    """This includes a label that is printed in the field's own upper corner."""
    above = [
        word for word in words if -1.3 < (box.top - word.bottom) / word.style.size < 1 and x_overlap(word, box) > 0
    ]
    return sorted(above, key=lambda word: (word.style.baseline, word.left))


def label_of(box: Box, line: list[Word], above: list[Word], neighbours: list[Box]) -> Word | None:
    """Return the last word before or above the field. Fields that share a label get none, and form a table."""
    before = max((word for word in line if word.right < box.left + 3), key=attrgetter("right"), default=None)
    if above and above[-1] in line:
        return above[-1]
    if not before:
        return above[-1] if above else None
    next_label = min((word.left for word in line if word.left > box.left), default=float("inf"))
    return None if any(before.right < other.right and other.left < next_label for other in neighbours) else before
