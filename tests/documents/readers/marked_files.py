"""A document, a workbook and a deck that use every mark once.

The files called `marks` in `files/` are these three as LibreOffice saved them in the other formats.
"""

import datetime
import io

import openpyxl
from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from lxml import etree
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as SheetImage
from openpyxl.styles import Font
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from tests import samples
from tests.documents.readers.builders import legacy

MANUAL = "https://example.org/kiln"
RAISED, LOWERED = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
CHANGE = 'w:id="1" w:author="Ida"'


def dot() -> io.BytesIO:
    return io.BytesIO(samples.saved(Image.new("RGB", (4, 4)), format="png"))


def run(text: str, settings: str = "") -> str:
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction: str, form: str = "") -> str:
    return (
        f'<w:r><w:fldChar w:fldCharType="begin">{form and f"<w:ffData>{form}</w:ffData>"}</w:fldChar></w:r>'
        f'<w:r><w:instrText>{instruction}</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def box(ticked: int) -> str:
    return field("FORMCHECKBOX", f'<w:checkBox><w:sizeAuto/><w:checked w:val="{ticked}"/></w:checkBox>')


def item(text: str, key: int, depth: int = 0, *, deleted: bool = False) -> str:
    numbering = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr>'
    if deleted:
        content = f"<w:del {CHANGE}><w:r><w:delText>{text}</w:delText></w:r></w:del>"
        return f"<w:pPr>{numbering}<w:rPr><w:del {CHANGE}/></w:rPr></w:pPr>{content}"
    return f"<w:pPr>{numbering}</w:pPr>{run(text)}"


def define_list(document, key: int, *levels: tuple[str, str]) -> None:
    xml = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{pattern}"/></w:lvl>'
        for depth, (style, pattern) in enumerate(levels)
    )
    definition = f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{key}">{xml}</w:abstractNum>'
    document.part.numbering_part.element.insert(0, parse_xml(definition))
    use_list(document, key, key)


def use_list(document, key: int, definition: int, overrides: str = "") -> None:
    xml = f'<w:num {nsdecls("w")} w:numId="{key}"><w:abstractNumId w:val="{definition}"/>{overrides}</w:num>'
    document.part.numbering_part.element.append(parse_xml(xml))


def add_paragraphs(document, *paragraphs: str) -> None:
    for content in paragraphs:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w', 'm', 'r')}>{content}</w:p>"))


def document() -> bytes:
    made = Document()
    made.sections[0].footer.paragraphs[0].text = "Draft only"
    made.styles.add_style("Power", 2).font.superscript = True
    define_list(made, 70, ("chineseCountingThousand", "第%1章"), ("decimalEnclosedCircle", "%2"))
    define_list(made, 71, ("decimal", "%1."), ("decimal", "%1.%2"))
    define_list(made, 72, ("bullet", "☐"))
    link = made.part.relate_to(MANUAL, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Slow"/><w:listEntry w:val="Fast"/></w:ddList>'
    add_paragraphs(
        made,
        run("Dose 7 ") + run("m", SYMBOL) + run("l ") + '<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>' + run("1"),
        run("CO") + run("2", LOWERED) + run(" 10") + run("-6", RAISED) + run(" x") + run("Q", RAISED),
        run("Area m") + run("2", '<w:rStyle w:val="Power"/>'),
        run("Fee ") + run("60", "<w:strike/>") + run("65"),
        run("Glazed? ") + box(1) + run(" Yes ") + box(0) + run(" No"),
        run("Firing: ") + field("FORMDROPDOWN", choices),
        run("See ") + f'<w:hyperlink r:id="{link}">{run("the manual")}</w:hyperlink>',
        run("Rate 4") + run("9", "<w:vanish/>"),
        *(item("总则", 70), item("范围", 70, 1), item("付款", 70)),
        *(item("Terms", 71), item("Delivery", 71, 1), item("Returns", 71, 1, deleted=True), item("Repairs", 71, 1)),
        item("Sweep up", 72),
        run("Before"),
    )
    made.add_picture(dot())
    made.add_paragraph("After")
    return samples.saved(made)


def workbook() -> bytes:
    made = openpyxl.Workbook()
    sheet = made.active
    rows = {
        "Loss": (-75.5, {"number_format": "#,##0.00;[Red]#,##0.00"}),
        "Hire": (8.5, {"number_format": '"$"#,##0.00'}),
        "Rent": (900, {"number_format": "#,##0 €"}),
        "Fee": (CellRichText(TextBlock(InlineFont(strike=True), "60"), TextBlock(InlineFont(), "65")), {}),
        "Area": (CellRichText("9 m", TextBlock(InlineFont(vertAlign="superscript"), "2")), {}),
        "Dropped": (31, {"font": Font(strike=True)}),
        "Done": ("ü", {"font": Font(name="Wingdings", charset=2)}),
        "Kiln": ("manual", {"hyperlink": MANUAL, "comment": Comment("Ask Ida", "Ida")}),
        "Due": (datetime.date(2026, 5, 6), {"number_format": "yyyy-mm-dd", "font": Font(strike=True)}),
    }
    for row, (label, (content, settings)) in enumerate(rows.items(), 3):
        sheet.cell(row, 2, label)
        cell = sheet.cell(row, 3, content)
        for name, setting in settings.items():
            setattr(cell, name, setting)
    sheet.oddFooter.center.text = "Draft only"
    sheet.add_image(SheetImage(dot()), "E2")
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 3, 3, 5))
    sheet.add_chart(chart, "E9")
    return samples.saved(made)


def text_box(slide, text: str, left: float, top: float, width: float = 3, height: float = 0.5):
    frame = slide.shapes.add_textbox(*map(Inches, (left, top, width, height))).text_frame
    frame.text, frame.word_wrap = text, True
    return frame


def add_runs(paragraph, *runs: tuple[str, dict]) -> None:
    for text, settings in runs:
        added = paragraph.add_run()
        added.text = text
        added.font.name = settings.get("font", "Arial")
        added.hyperlink.address = settings.get("link")
        added.font._element.attrib.update({key: settings[key] for key in settings.keys() & {"baseline", "strike"}})


def deck() -> bytes:
    made = Presentation()
    marks, offers, figures = (made.slides.add_slide(made.slide_layouts[6]) for _ in range(3))
    frame = text_box(marks, "", 1, 1, 8, 3)
    add_runs(frame.paragraphs[0], ("Dose 7 ", {}), ("m", {"font": "Symbol"}), ("l", {}))
    add_runs(
        frame.add_paragraph(), ("CO", {}), ("2", {"baseline": "-25000"}), (" 10", {}), ("6", {"baseline": "30000"})
    )
    add_runs(frame.add_paragraph(), ("Fee ", {}), ("60", {"strike": "sngStrike"}), ("65", {}))
    add_runs(frame.add_paragraph(), ("See ", {}), ("the manual", {"link": MANUAL}))
    for text in ("Load", "Fire"):
        (paragraph := frame.add_paragraph()).text = text
        settings = paragraph._p.get_or_add_pPr()
        etree.SubElement(settings, settings.tag.replace("pPr", "buAutoNum"), type="alphaLcParenR")
    marks.shapes.add_picture(dot(), Inches(1), Inches(5))
    footer = next(each for each in made.slide_layouts[6].placeholders if "Footer" in each.name)
    marks.shapes.clone_placeholder(footer)
    marks.shapes[-1].text = "Draft only"
    for text, left, top in [("30 a day", 5, 2), ("Wheel", 1, 1), ("Kiln", 5, 1), ("12 a day", 1, 2)]:
        text_box(offers, text, left, top)
    data = CategoryChartData()
    data.categories = ["May", "June", "July"]
    data.add_series("Pots", [4, None, 6])
    figures.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, Inches(5), Inches(4), data)
    return samples.saved(made)


def in_format(extension: str) -> bytes:
    maker = {"docx": document, "xlsx": workbook, "pptx": deck}.get(extension)
    return maker() if maker else legacy(f"marks.{extension}")
