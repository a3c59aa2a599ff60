"""The labels of PowerPoint's numbered paragraphs. A scheme's name gives the numerals and then what surrounds them."""

from ...numerals import numeral

STYLES = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1": "chineseCounting",
    "arabicDb": "decimalFullWidth",
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "hebrew2": "hebrew2",
    "thaiAlpha": "thaiLetters",
    "thaiNum": "thaiNumbers",
    "hindiNum": "hindiNumbers",
}
PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}


class ListCounter:
    """Numbers the paragraphs of one text box."""

    def __init__(self) -> None:
        self._open: dict[int, tuple[str, int, int]] = {}  # by depth: the scheme, its start and the latest number

    def label(self, depth: int, scheme: str, start: int) -> str:
        """Without a scheme, the paragraph has no number and ends the list at its depth."""
        self._open = {other: count for other, count in self._open.items() if other <= depth}
        former = self._open.pop(depth, ("", 0, 0))
        if not scheme:
            return ""
        number = former[2] + 1 if former[:2] == (scheme, start) else start
        self._open[depth] = scheme, start, number
        style = next((style for prefix, style in STYLES.items() if scheme.startswith(prefix)), "decimal")
        pattern = next((pattern for ending, pattern in PATTERNS.items() if scheme.endswith(ending)), "{}")
        return pattern.format(numeral(number, style))
