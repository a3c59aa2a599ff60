"""The SVG that a chart is drawn on, from the top down."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from html import escape

from documents.tables.charts.labels import FONT_SIZE, widest_line, wrapped

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#999999")
DARK_COLOURS = {"#0072b2", "#000000"}
GREY = "#555"
WIDTH, MARGIN, LINE, TITLE_SIZE = 720, 20, 15, 16
# Bold letters are this much wider.
BOLD = 1.15
SWATCH = 15


def element(tag: str, markup: str = "", /, **attributes: object) -> str:
    written = " ".join(
        f'{key.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else escape(str(value))}"'
        for key, value in attributes.items()
    )
    return f"<{tag} {written}>{markup}</{tag}>"


def scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + (end - start) * ((value - low) / (high - low) if high > low else 0.5)


def ink_on(colour: str) -> str:
    return "#fff" if colour in DARK_COLOURS else "#000"


def height_of(text: str, width: float) -> int:
    return LINE * len(wrapped(text, width))


@dataclass
class Canvas:
    parts: list[str] = field(default_factory=list)
    # What has been drawn so far ends here.
    bottom: float = MARGIN

    def add(self, tag: str, **attributes: object) -> None:
        self.parts.append(element(tag, **attributes))

    def write(self, text: str, x: float, top: float, width: float = WIDTH, *, line: int = LINE, **look: object) -> int:
        """Write the text in lines of at most `width`, and return its height."""
        lines, y = wrapped(text, width), top + line * 0.78
        markup = escape(text)
        if len(lines) > 1:
            markup = "".join(element("tspan", escape(each), x=x, y=y + line * at) for at, each in enumerate(lines))
            # Search reads this, because the lines do not tell whether a space stood between them.
            look["aria_label"] = text
        # The renderer for Word and PDF drops text that has no font family.
        self.parts.append(element("text", markup, x=x, y=y, font_family="sans-serif", **look))
        return line * len(lines)

    def add_title(self, title: str) -> None:
        width = (WIDTH - 2 * MARGIN) * FONT_SIZE / TITLE_SIZE / BOLD
        self.bottom += self.write(title, MARGIN, self.bottom, width, line=21, font_size=TITLE_SIZE, font_weight=600) + 8

    def add_key(self, name: str, colour: str, left: float, top: float, width: float) -> int:
        self.add("circle", cx=left + 5, cy=top + LINE / 2, r=5, fill=colour)
        return self.write(name, left + SWATCH, top, width - SWATCH)

    def add_legend(self, names: Iterable[str]) -> None:
        room, left, top = WIDTH - 2 * MARGIN, float(MARGIN), self.bottom
        for colour, name in zip(COLOURS, names, strict=False):
            width = SWATCH + widest_line(name, room - SWATCH)
            if left > MARGIN and left + width > WIDTH - MARGIN:
                left, top = MARGIN, self.bottom + 5
            self.bottom = max(self.bottom, top + self.add_key(name, colour, left, top, room))
            left += width + 16
        self.bottom += 16

    def add_notes(self, notes: Sequence[str]) -> None:
        self.bottom += 8 * bool(notes)
        for note in notes:
            self.bottom += 4 + self.write(note, MARGIN, self.bottom + 4, WIDTH - 2 * MARGIN, fill=GREY)

    def as_svg(self) -> str:
        height = round(self.bottom + MARGIN)
        paper = element("rect", width=WIDTH, height=height, fill="#fff")
        size = {"width": WIDTH, "height": height, "viewBox": f"0 0 {WIDTH} {height}"}
        markup = "\n".join(["", paper, *self.parts, ""])
        return element("svg", markup, xmlns="http://www.w3.org/2000/svg", **size, font_size=FONT_SIZE, fill="#222")
