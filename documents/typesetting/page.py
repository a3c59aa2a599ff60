"""The size and margins of a PDF's page, in points."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    width: float
    height: float
    left: float
    right: float
    top: float
    bottom: float
    # These are the distances from the page's edge.
    header: float
    footer: float

    def area(self, name: str, *, is_vertical: bool) -> tuple[float, float]:
        """Return where the area that a drawing is placed in starts and ends."""
        whole = self.height if is_vertical else self.width
        start, end = (self.top, whole - self.bottom) if is_vertical else (self.left, whole - self.right)
        if name in {"leftMargin", "topMargin", "insideMargin"}:
            return 0, start
        if name in {"rightMargin", "bottomMargin", "outsideMargin"}:
            return end, whole
        return (0, whole) if name == "page" else (start, end)


A4 = Page(width=595.3, height=841.9, left=65.2, right=65.2, top=65.2, bottom=65.2, header=36, footer=36)
LONGEST_SIDE = 1584
