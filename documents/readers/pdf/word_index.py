from bisect import bisect_left, bisect_right

from .geometry import Box
from .words import Word


class WordIndex:
    """Finds words by their height on the page."""

    def __init__(self, words: list[Word]) -> None:
        self.words = sorted(words, key=lambda word: word.style.baseline)
        self.baselines = [word.style.baseline for word in self.words]

    def between(self, top: float, bottom: float) -> list[Word]:
        return self.words[bisect_left(self.baselines, top) : bisect_right(self.baselines, bottom)]

    def inside(self, box: Box) -> list[Word]:
        return [word for word in self.between(box.top, box.bottom + box.height) if box.holds(word)]
