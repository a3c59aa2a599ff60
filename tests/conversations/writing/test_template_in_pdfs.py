import pypdfium2
import pytest
from django.utils import timezone
from docx.shared import Pt, RGBColor
from pypdfium2 import raw

from conversations.writing.word_xml import w
from tests import samples
from tests.client import ok
from tests.conversations.talking import use_tool
from tests.conversations.writing.letterheads import (
    TAB,
    WATERMARK,
    anchored,
    bound_to,
    field,
    fill,
    logo,
    paragraph,
    run,
    shape,
    table,
    template,
)
from tests.conversations.writing.opening import parts, pdf_photos, pdf_text, stored
from tests.conversations.writing.test_word_template import choose, letterhead

WHITE, NAVY = (255, 255, 255), (0, 0, 128)
THREE_PAGES = "# Title\n\n" + "x\n\n" * 80


class Report:
    def __init__(self, data, warning):
        self.data, self.warning, self.pages = data, warning, pypdfium2.PdfDocument(data)

    def text_of(self, page):
        return " ".join(word for word in self.pages[page].get_textpage().get_text_range().split() if word != "x")

    def box(self, words, page=0):
        """The left, top, right and bottom, from the page's upper left corner."""
        text, height = self.pages[page].get_textpage(), self.pages[page].get_height()
        start, length = text.search(words, match_case=True).get_next()
        (left, bottom, _, top), right = text.get_charbox(start), text.get_charbox(start + length - 1)[2]
        return left, height - top, right, height - bottom

    def colours_of(self, words):
        letters = self.pages[0].render(4).to_pil().convert("RGB").crop([4 * side for side in self.box(words)])
        return {colour for _, colour in letters.getcolors(9999)}

    def colour_at(self, x, y):
        return self.pages[0].render().to_pil().convert("RGB").getpixel((x, y))


@pytest.fixture
def report(api, model, project):
    def write(file, text="# Title\n\nBody"):
        ok(choose(api, project, api.upload(project, "letter.docx", samples.saved(file))))
        thread = api.new_thread(project)
        result = use_tool(api, model, thread, "write_output_file", name="a.pdf", content=text)
        return Report(stored(api, thread, "a.pdf"), result.get("warning"))

    return write


def test_a_pdf_gets_the_page_header_and_footer_but_none_of_the_text(report):
    made = report(letterhead())
    assert (made.text_of(0), made.warning) == ("Acme LLP Privileged Title Body", None)
    assert made.pages[0].get_size() == (612, 792)
    assert made.box("Body")[0] == pytest.approx(8 / 2.54 * 72, abs=2)
    assert len(list(made.pages[0].get_objects([raw.FPDF_PAGEOBJ_IMAGE]))) == 1


def test_headings_and_text_follow_its_styles(report):
    file = template()
    file.styles["Normal"].font.name, file.styles["Normal"].font.size = "DejaVu Sans Mono", Pt(20)
    heading = file.styles["Heading 1"]
    heading.font.all_caps, heading.font.color.rgb, heading.paragraph_format.alignment = True, RGBColor(0, 255, 0), 1
    made = report(file, "# Title\n\nmmmmmmmmmm")

    left, _, right, _ = made.box("TITLE")
    assert (left + right) / 2 == pytest.approx(306, abs=2)
    assert (0, 255, 0) in {colour for _, colour in made.pages[0].render(3).to_pil().convert("RGB").getcolors(9999)}
    left, _, right, _ = made.box("mmmmmmmmmm")
    assert right - left == pytest.approx(10 * 0.602 * 20, abs=3)


@pytest.mark.parametrize(("shaded", "colour"), [("pPr", "FFFFFF"), ("pPr", "auto"), ("rPr", "FFFFFF")])
def test_a_heading_on_a_dark_ground_stays_legible(report, shaded, colour):
    file = template()
    heading = file.styles["Heading 1"].element
    getattr(heading, shaded).append(w("shd", val="clear", fill="000080"))
    heading.rPr.replace(heading.rPr.color, w("color", val=colour))
    assert report(file, "# IIIIII").colours_of("IIIIII") >= {WHITE, NAVY}


def test_a_template_without_header_or_footer_leaves_the_page_numbers(report):
    assert report(template()).text_of(0) == "Title Body 1 / 1"


def test_fields_are_worked_out_anew(report):
    simple = f'<w:fldSimple w:instr="NUMPAGES">{run("9")}</w:fldSimple>'
    header = paragraph(
        field("STYLEREF 1", "Old client"), run(" "), field("DATE", "1999"), run(" "), field("REF a", "kept")
    )
    made = report(template([header], [paragraph(field("PAGE", "7"), run(" of "), simple)]), THREE_PAGES)
    assert made.text_of(1) == f"Title {timezone.localdate()} kept 2 of 3"


def test_nothing_of_the_old_letter_is_in_the_header_of_either_kind_of_report(api, model, project, report):
    change = 'w:id="1" w:author="SECRET"'
    file = template(
        [
            paragraph(
                bound_to("title", "SECRET"),
                bound_to("creator", "SECRET"),
                field("AUTHOR", "SECRET"),
                run(" "),
                field('DOCPROPERTY "Title"', "SECRET"),
                run("SECRET", "<w:vanish/>"),
                f"<w:del {change}><w:r><w:delText>SECRET</w:delText></w:r></w:del>",
                f"<w:ins {change}>{run(' Acme')}</w:ins>",
            )
        ],
        [paragraph(field("FILENAME", "SECRET.docx"))],
    )
    for switched_off in file.sections[0].first_page_header, file.sections[0].even_page_footer:
        fill(switched_off, paragraph(run("SECRET")))
    logo(file.sections[0].header)
    assert report(file).text_of(0) == "Title Title Acme Title Title Body"

    use_tool(api, model, thread := api.new_thread(project), "write_output_file", name="a.docx", content="Body")
    everything = b"".join(parts(stored(api, thread, "a.docx")).values())
    assert [each in everything for each in (b"SECRET", b"\x89PNG", b"Acme")] == [False, False, True]


def test_merged_cells_stand_beside_their_rows(report):
    merged = [f"<w:tcPr><w:vMerge {start}/><w:vAlign w:val='center'/></w:tcPr>" for start in ("w:val='restart'", "")]
    rows = [merged[0] + paragraph(run("Logo")), paragraph(run("Top"))], [merged[1] + paragraph(), paragraph(run("Low"))]
    made = report(template([table(*rows)]))
    assert made.box("Top")[1] + 3 < made.box("Logo")[1] < made.box("Low")[1] - 3


def test_first_and_even_pages_have_their_own(report):
    file = template([paragraph(run("Odd"))])
    [section] = file.sections
    section.different_first_page_header_footer = file.settings.odd_and_even_pages_header_footer = True
    fill(section.even_page_header, paragraph(run("Even")))
    made = report(file, THREE_PAGES)
    assert [made.text_of(page) for page in range(3)] == ["Title", "Even", "Odd"]


def test_a_tall_letterhead_takes_room_only_on_its_page(report):
    file = template([paragraph(run("Short"))], [paragraph(run(f"Foot{line}")) for line in range(8)])
    file.sections[0].different_first_page_header_footer = True
    fill(file.sections[0].first_page_header, *(paragraph(run(f"Line{line}")) for line in range(10)))
    made = report(file, THREE_PAGES)

    assert made.box("Line8")[3] < made.box("Line9")[1] < made.box("Line9")[3] < made.box("Title")[1]
    assert made.box("x", page=1)[1] < 85
    assert made.pages[1].get_textpage().get_text_bounded(top=792 - made.box("Foot0", 1)[1] + 1).count("x") == 0


def test_tabs_and_tables_put_text_at_the_sides(report):
    footer = table([paragraph(run("Here")), paragraph(run("There"), properties='<w:jc w:val="right"/>')])
    made = report(template([paragraph(TAB, run("Middle")), paragraph(run("Left"), TAB, TAB, run("Right"))], [footer]))

    assert (made.box("Middle")[0] + made.box("Middle")[2]) / 2 == pytest.approx(90 + 234, abs=2)
    assert [made.box("Left")[0], made.box("Right")[2]] == pytest.approx([90, 522], abs=2)
    assert [made.box("Here")[0], made.box("There")[2]] == pytest.approx([95, 517], abs=2)


def test_logos_bands_text_boxes_and_watermarks_keep_their_places(report):
    file = template()
    header, band = file.sections[0].header, '<a:solidFill><a:schemeClr val="accent1"/></a:solidFill>'
    drawings = [
        anchored(shape(fill=band), 0, 0, 612, 20),
        anchored(logo(header), 400, 10, 100, 100, below="paragraph", wrap="wrapTopAndBottom"),
        anchored(shape("Ref 12"), 200, 40, 100, 30),
    ]
    fill(header, paragraph(*drawings, WATERMARK))
    made = report(file)

    assert [made.colour_at(5, 5), made.colour_at(405, 140), made.warning] == [(0x4F, 0x81, 0xBD), (255, 0, 0), None]
    assert made.box("Ref 12")[:2] == pytest.approx((208, 47), abs=3)
    assert made.box("Title")[1] > 146
    assert "DRAFT" in made.text_of(0).replace(" ", "")


def test_tab_stops_make_columns(report):
    stops = '<w:tabs><w:tab w:val="left" w:pos="3000"/></w:tabs>'
    made = report(
        template([paragraph(run(a), TAB, run(b), properties=stops) for a, b in (("A", "Bank"), ("Longer", "Branch"))])
    )
    assert [made.box("Bank")[0], made.box("Branch")[0]] == pytest.approx([240, 240], abs=1)


def test_a_frame_stands_where_it_was_put_and_takes_no_room(report):
    frame = '<w:framePr w:w="1500" w:hAnchor="page" w:vAnchor="page" w:x="10600" w:y="4000"/>'
    made = report(template([paragraph(run(f"Partner{line}"), properties=frame) for line in range(12)]))
    assert made.box("Partner0")[:2] == pytest.approx((530, 203), abs=3)
    assert made.box("Title")[1] < 85


def test_a_band_that_was_sent_to_the_back_covers_nothing(report):
    file = template()
    header, band = file.sections[0].header, shape(fill='<a:solidFill><a:srgbClr val="000080"/></a:solidFill>')
    words = paragraph(run("IIIIII", '<w:color w:val="FFFFFF"/>'), anchored(logo(header), 400, 10, 20, 20, layer=2))
    fill(header, words, paragraph(anchored(band, 0, -60, 612, 90, below="paragraph", layer=1)))
    made = report(file)
    assert (made.colour_at(410, 20), made.colours_of("IIIIII") >= {WHITE, NAVY}) == ((255, 0, 0), True)


@pytest.mark.parametrize("effect", ['<a:alphaModFix amt="10000"/>', '<a:lum bright="70000" contrast="-70000"/>', None])
def test_a_faint_background_stays_faint(report, effect):
    file = template()
    header, tint = (
        file.sections[0].header,
        '<a:solidFill><a:srgbClr val="000000"><a:alpha val="10000"/></a:srgbClr></a:solidFill>',
    )
    fill(header, paragraph(anchored(logo(header, "black", effect) if effect else shape(fill=tint), 0, 0, 612, 792)))
    assert 200 < report(file).colour_at(300, 400)[0] < 240


def test_a_logo_is_reduced_to_its_printed_size(report):
    file = template()
    fill(header := file.sections[0].header, paragraph(anchored(logo(header, pixels=1500), 0, 0, 72, 72)))
    assert pdf_photos(report(file).data) == [(301, 301)]


def test_an_ornament_without_a_font_is_dropped(report):
    assert report(template([paragraph(run("Fax\u0378 12"))])).text_of(0) == "Fax 12 Title Body"


def test_a_script_without_a_font_is_refused_as_the_templates(api, model, project):
    # No font has this rare Chinese character, which is of Unicode's third plane.
    ok(choose(api, project, api.upload(project, "a.docx", samples.saved(template([paragraph(run("\U00030001"))])))))
    result = use_tool(api, model, api.new_thread(project), "write_output_file", name="a.pdf", content="English")
    assert "template cannot be set in a PDF. This server has no font" in result["error"]


def test_a_shape_that_cannot_be_drawn_leaves_its_words_and_is_reported(report):
    white = paragraph(run("IIIIII", '<w:color w:val="FFFFFF"/>'))
    made = report(template([paragraph(anchored(shape("Confidential", "star5"), 0, 0, 99, 99)), white]))
    assert made.text_of(0) == "Confidential IIIIII Title Body"
    assert (0, 0, 0) in made.colours_of("IIIIII")
    assert "missing in a PDF" in made.warning


def test_a_headers_text_stays_text_and_what_word_hides_stays_hidden(report):
    header = paragraph(
        run('#read("a") $x$\uf028'), run("SECRET", "<w:vanish/>"), "<w:del><w:r><w:t>OLD</w:t></w:r></w:del>"
    )
    assert report(template([header])).text_of(0) == '#read("a") $x$ Title Body'


def test_absurd_measures_still_give_a_report(report):
    file = template([paragraph(run("Huge", '<w:sz w:val="99999"/><w:color w:val="none"/>'))])
    page = file.sections[0]
    page.page_width, page.left_margin, page.right_margin, page.top_margin = 0, Pt(900), Pt(900), Pt(-2000)
    assert "Body" in pdf_text(report(file).data)


def test_white_words_on_a_band_stay_white_beside_a_shape_that_cannot_be_drawn(report):
    band = anchored(shape(fill='<a:solidFill><a:srgbClr val="000080"/></a:solidFill>'), 0, 0, 612, 60)
    star = anchored(shape(form="star5"), 0, 0, 9, 9)
    made = report(template([paragraph(band, star, run("IIIIII", '<w:color w:val="FFFFFF"/>'))]))
    assert made.colours_of("IIIIII") >= {WHITE, NAVY}
