"""Lays out the text of a page that runs in one direction."""

from . import aligned, figures, grids, order, prose
from .amounts import reads_as_amount
from .cells import markdown, placed_rows
from .columns import with_close_figures_split
from .drawings import Drawings, Rules
from .figures import CHART_REMARK, PICTURE_REMARK
from .geometry import Box, PlacedText, bounding_box, middle, partition
from .lines import Line, Phrase, is_typed_rule, lines_of
from .order import Block, Item
from .phrases import phrases_of
from .prose import Passage
from .tables import Table
from .words import Word
from .writing import line_text


def laid_out(
    words: list[Word], drawings: Drawings, rules: Rules, networks: list[tuple[Box, Rules]], pictures: list[Box]
) -> list[Passage]:
    phrases = phrases_of(words, rules.vertical)
    blocks = [Block(*place, PICTURE_REMARK) for box in pictures if (place := figures.place_of(box, phrases))]
    frames = [box for box, _ in networks]
    charts = figures.charts(drawings, frames, phrases)
    for box, network in networks:
        table = grids.grid_table(box, network, phrases, frames)
        if table and not any(is_grid_of(chart, box, table) for chart in charts):
            phrases = without(phrases, table.phrases)
            blocks.append(table_block(table, table.box._replace(left=box.left, right=box.right)))
            charts = [chart for chart in charts if not box.holds(chart)]
    for chart in charts:
        labels = figures.labels_of(chart, phrases)
        phrases = without(phrases, labels)
        place = figures.place_of(chart, phrases) or figures.corner(chart)
        blocks.append(
            Block(*place, "\n".join([CHART_REMARK, *(prose.escaped(line_text(line)) for line in lines_of(labels))]))
        )
    regions = order.regions([*phrases, *blocks], rules.horizontal)
    passages = [passage for region in regions for passage in region_passages(region, rules, drawings)]
    return [
        passage
        for index, passage in enumerate(passages)
        if not (index and passage.text in (PICTURE_REMARK, CHART_REMARK) and passage == passages[index - 1])
    ]


def table_block(table: Table, box: Box) -> Block:
    rows = placed_rows(table)
    return Block(*box, markdown(rows), rows)


def without(phrases: list[Phrase], taken: list[Phrase]) -> list[Phrase]:
    gone = set(taken)
    return [phrase for phrase in phrases if phrase not in gone]


def is_grid_of(chart: Box, frame: Box, table: Table) -> bool:
    is_sparse = sum(table.filled_columns) < 0.7 * len(table.rows) * (len(table.edges) + 1) or len(table.rows) < 3
    return is_sparse and frame.holds(chart) and chart.area > frame.area / 3


def region_passages(items: list[Item], rules: Rules, drawings: Drawings) -> list[Passage]:
    box = bounding_box(items)
    typed, lines = partition(lines_of(order.phrases_in(items)), is_typed_rule)
    lines = with_close_figures_split(lines)
    rules = rules.within(box.grown(4)).adding(
        [Box(part.left, middle(part), part.right, middle(part)) for line in typed for part in line]
    )
    blocks = sorted((item for item in items if isinstance(item, Block)), key=lambda block: (block.top, block.left))
    entries: list[Line | Block] = []
    done = 0
    for start, stop, table in aligned.tables_among(lines, rules, drawings.fills):
        entries += [*lines[done:start], table_block(table, table.box)]
        done = stop
    entries += [*lines[done:], *blocks]
    entries.sort(key=lambda entry: entry.top if isinstance(entry, Block) else entry[0].baseline - entry[0].size / 2)
    passages: list[Passage] = []
    run: list[Line] = []
    for entry in entries:
        if isinstance(entry, Block):
            passages += [*prose.passages(run, box.left, box.right), Passage(entry.text, rows=entry.rows)]
            run = []
        else:
            run.append(entry)
    passages += prose.passages(run, box.left, box.right)
    return with_loose_rows(passages, [entry for entry in entries if not isinstance(entry, Block)])


def with_loose_rows(passages: list[Passage], lines: list[Line]) -> list[Passage]:
    """Keep the places in a line that may be the last row of a table on the page before."""
    rows = {
        line_text(line): [PlacedText(part.left, part.right, line_text([part]).replace("|", "\\|")) for part in line]
        for line in lines
        if len(line) > 1
        and aligned.is_row(line)
        and not aligned.is_page_header(line)
        and any(reads_as_amount(phrase.text) for phrase in line[1:])
    }
    return [
        passage._replace(rows=[row]) if (row := rows.get(passage.text.strip("*"))) else passage for passage in passages
    ]
