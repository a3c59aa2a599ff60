"""Sets the answers of a form beside their labels."""

from .annotations import Field
from .fonts import Font
from .geometry import Box, middle, shared_width
from .words import LEADER, Style, Word

ANSWER_SIZE = 10.0
EMPTY_BOXES = "☐□❑❏"


def with_answers(words: list[Word], fields: list[Field]) -> list[Word]:
    words = [word for word in words if not any(is_replaced(word, field) for field in fields)]
    answers: dict[Word, Word] = {}
    placed = []
    for field in fields:
        box = field.box
        line = [word for word in words if is_level(word, box) and not LEADER.fullmatch(word.text)]
        neighbours = [
            other.box for other in fields if other is not field and other.box.top < middle(box) < other.box.bottom
        ]
        label = None if field.is_tick_box else label_of(box, line, words, neighbours)
        if label and label not in answers:
            label.text += "" if label.text.endswith((":", "：", "?", "$", "€", "£")) else ":"
            # It takes no room, so that it cannot run into what follows the label.
            answers[label] = Word(" " + field.value, label.right, label.right, label.style, label.order, continues=True)
            continue
        nearest = min(line, key=lambda word: abs(word.left - box.left), default=None)
        style = nearest.style if nearest else Style(Font(""), ANSWER_SIZE, middle(box) + 0.3 * ANSWER_SIZE)
        text = field.value if line or neighbours else f"{field.name}: {field.value}"
        right = min(box.right, box.left + len(text) * style.size)
        placed.append(Word(text, box.left, right, style, nearest.order if nearest else 0))
    for label, answer in answers.items():
        label.text += answer.text
    return words + placed


def is_replaced(word: Word, field: Field) -> bool:
    """The blank or the empty box that is printed under a field, or its value where the page already shows it."""
    is_blank = not word.text.strip("_" + EMPTY_BOXES) or word.text in field.value.split()
    return is_blank and field.box.grown(2).holds(word)


def is_level(word: Word, box: Box) -> bool:
    return box.top - 2 < middle(word) < min(box.bottom, box.top + 3 * word.style.size) + 2


def label_of(box: Box, line: list[Word], words: list[Word], neighbours: list[Box]) -> Word | None:
    """The last word of the text before the field or above it. Fields in a row of their own stay there, as a table."""
    before = max((word for word in line if word.right < box.left + 3), key=lambda word: word.right, default=None)
    if before and not any(before.right < other.right <= box.left + 3 for other in neighbours):
        after = [word.left for word in line if word.left > box.left]
        is_first_of_row = any(box.left < other.left < min(after, default=other.left + 1) for other in neighbours)
        if is_first_of_row:
            return None
        if box.left - before.right < 3 * before.style.size or not text_above(box, words):
            return before
        return (
            before
            if before.text.endswith(":") or text_above(box, words)[0].left > box.left + 10 or not neighbours
            else text_above(box, words)[-1]
        )
    above = text_above(box, words)
    return above[-1] if above and not before else None


def text_above(box: Box, words: list[Word]) -> list[Word]:
    above = [
        word
        for word in words
        if -0.6 * word.style.size < box.top - word.bottom < word.style.size and shared_width(word, box) > 0
    ]
    return sorted(above, key=lambda word: (word.style.baseline, word.left))
