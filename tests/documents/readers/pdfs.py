"""Draws the PDFs that the tests read."""

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Table

GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]


class Sheet(Canvas):
    def __init__(self):
        super().__init__(None)
        self.setFont("Helvetica", 10)

    def lines(self, x, y, text, step=13):
        for number, line in enumerate(text.split("\n")):
            self.drawString(x, y - step * number, line)

    def runs(self, x, y, *runs):
        """Each is a text, or a text with its font, size and rise."""
        line = self.beginText(x, y)
        for run in runs:
            text, font, size, rise = (run, "Helvetica", 10, 0) if isinstance(run, str) else run
            line.setFont(font, size)
            line.setRise(rise)
            line.textOut(text)
        line.setRise(0)
        self.drawText(line)
        self.setFont("Helvetica", 10)

    def table(self, rows, style=(), top=700, **options):
        table = Table(rows, style=list(style), **options)
        table.drawOn(self, 60, top - table.wrapOn(self, 500, 700)[1])

    def rows(self, places, rows, top=700, step=13):
        """With no rules. The first column is set to the left, and the others to the right."""
        for number, (label, *others) in enumerate(rows):
            self.drawString(places[0], top - step * number, label)
            for x, text in zip(places[1:], others, strict=False):
                self.drawRightString(x, top - step * number, text)


def tables_in(text: str) -> list[list[list[str]]]:
    blocks = [
        block.strip().split("\n") for block in text.replace("]\n|", "]\n\n|").split("\n\n") if block.startswith("|")
    ]
    return [[line.split("|")[1:-1] for line in lines if not line.startswith("|---")] for lines in blocks]


def stream(content: str) -> str:
    return f"<< /Length {len(content)} >> stream\n{content}\nendstream"


def written_by_hand(content: str, font: str = "null", *objects: str, page: str = "") -> bytes:
    """One page, with Helvetica as /H and the given font as /F. The further objects are numbered from 6."""
    helvetica = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"
    bodies = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R {page}"
        f" /Resources << /Font << /H {helvetica} /F 5 0 R >> >> >>",
        stream(content),
        font,
        *objects,
    ]
    numbered = "".join(f"{number} 0 obj {body} endobj\n" for number, body in enumerate(bodies, 1))
    return f"%PDF-1.4\n{numbered}trailer << /Root 1 0 R >>\n%%EOF".encode("latin-1")


def with_nameless_font(content: str, outline: str, codes: range) -> bytes:
    """/F names no characters, and draws each of its codes as the outline, on a square of 1000."""
    font = (
        "<< /Type /Font /Subtype /Type3 /FontBBox [0 0 600 700] /FontMatrix [.001 0 0 .001 0 0]"
        f" /CharProcs << /g1 6 0 R >> /Encoding << /Differences [{codes[0]} {'/g1 ' * len(codes)}] >>"
        f" /FirstChar {codes[0]} /LastChar {codes[-1]} /Widths [{'600 ' * len(codes)}] >>"
    )
    return written_by_hand(content, font, stream(f"600 0 d0 {outline} f"))


def with_glyphs(*lines: str) -> bytes:
    """Each line's characters are drawn from left to right, whatever their script."""
    codes = {character: 65 + number for number, character in enumerate(sorted(set("".join(lines)) - {" "}))} | {" ": 32}
    pairs = " ".join(f"<{code:02x}> <{character.encode('utf-16-be').hex()}>" for character, code in codes.items())
    shown = " ".join(f"<{bytes(codes[character] for character in line).hex()}> Tj 0 -40 Td" for line in lines)
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 6 0 R >>"
    table = f"1 begincodespacerange <00> <ff> endcodespacerange {len(codes)} beginbfchar {pairs} endbfchar"
    return written_by_hand(f"BT /F 12 Tf 60 700 Td {shown} ET", font, stream(table))
