"""A column's values with their digits masked. A million numbers have a few dozen shapes, which are quick to judge."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

MAX_SHAPES = 3000
AS_NINES = str.maketrans("012345678", "9" * 9)
LEADING_ZERO = re.compile(r"[^0-9]*0")
PLACEHOLDER = re.compile(
    r"[$€£¥]? ?[-–—]{1,3} ?[$€£¥]?|#?n[/.]?a\.?|n\.[a-z]\.?|np|null|none|nan|nil|[?:…/]|\*{1,3}|\.{1,3}|#[a-z/0]+[!?]",
    re.I,
)
MAX_ODD_SHARE = 0.25
MAX_MARKER_WORDS = 3


@dataclass(frozen=True, eq=False)
class Shape:
    mask: str  # Every digit is a 9, except for a first digit that is 0.
    count: int
    cells: list[str]  # Each distinct one.

    @property
    def example(self) -> str:
        return self.cells[0]


@dataclass(frozen=True)
class Column:
    name: str
    counts: Counter[str]
    shapes: list[Shape]
    placeholders: list[Shape]

    def mostly(self, fitting: list[Shape]) -> bool:
        """Whether the other cells are few, or are a few words that stand for a missing value."""
        fit, chosen = sum(shape.count for shape in fitting), set(fitting)
        others = [shape for shape in self.shapes if shape not in chosen]
        odd = sum(shape.count for shape in others)
        words, distinct = (sum(len(shape.cells) for shape in shapes) for shapes in (others, fitting))
        are_markers = (words <= MAX_MARKER_WORDS and odd < fit) or (words == 1 and distinct > MAX_MARKER_WORDS)
        return fit > 0 and (odd <= MAX_ODD_SHARE * (fit + odd) or are_markers)


def mask_of(cell: str) -> str:
    mask = cell.translate(AS_NINES)
    if "0" in cell and (zero := LEADING_ZERO.match(cell)):
        return f"{zero[0]}{mask[zero.end() :]}"
    return mask


def survey(name: str, cells: Iterable[str]) -> Column:
    """A column with too many shapes to be anything but text gets none."""
    counts = Counter(cells)
    del counts[""]
    by_mask = defaultdict(list)
    for cell in counts:
        by_mask[mask_of(cell)].append(cell)
        if len(by_mask) > MAX_SHAPES:
            return Column(name, counts, [], [])
    shapes = [Shape(mask, sum(map(counts.__getitem__, alike)), alike) for mask, alike in by_mask.items()]
    shapes.sort(key=lambda shape: -shape.count)
    placeholders = [shape for shape in shapes if PLACEHOLDER.fullmatch(shape.example)]
    return Column(name, counts, [shape for shape in shapes if shape not in placeholders], placeholders)


@dataclass
class Typed:
    type: str = "VARCHAR"
    # Leads from each cell that fits the type to its value, as DuckDB reads it. Text needs none.
    values: dict[str, str] = field(default_factory=dict)
    # The cells that do not fit, and so are NULL.
    odd: set[str] = field(default_factory=set)
    # The distinct cells that are text, which in a typed column are the odd ones.
    words: Collection[str] = ()
    filled: int = 0  # How many cells are not empty.
    # For finding totals, also in a column that has to stay text.
    amounts: dict[str, float] = field(default_factory=dict)
    decimals: int | None = None
    dated: set[str] = field(default_factory=set)
    # For text that looks like numbers or dates: SQL that converts it, with {} for the column.
    cast: str = ""
    # The forms of its dates, as strptime takes them.
    forms: list[str] = field(default_factory=list)
    # The correction that would give this reading, by which other cells can be read alike.
    choice: dict[str, str] = field(default_factory=lambda: {"type": "text"})
