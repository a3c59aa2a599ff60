import io
import struct
import zipfile

import pytest
from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from documents.readers.results import Cause
from tests import samples
from tests.documents.readers.builders import ODF, legacy, links, ole, opendocument
from tests.documents.readers.converting import unzipped, zipped
from tests.documents.readers.marked_files import (
    CHANGE,
    MANUAL,
    RAISED,
    add_paragraphs,
    define_list,
    field,
    item,
    run,
    use_list,
)

VML = 'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"'


def word(runs: str) -> bytes:
    document = Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{runs}</w:p>"))
    return samples.saved(document)


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (r"<w:r><w:t>$5 or $6, [1], C:\_a_ *b*</w:t></w:r>", r"$5 or $6, [1], C:\_a_ *b*"),
        ("<w:r><w:t>5</w:t><w:noBreakHyphen/><w:t>6</w:t></w:r>", "5-6"),
        (
            "<w:r><w:ruby><w:rt><w:r><w:t>hàn</w:t></w:r></w:rt><w:rubyBase><w:r><w:t>汉</w:t></w:r></w:rubyBase></w:ruby></w:r>",
            "汉",
        ),
        ('<w:r><w:t>10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-4</w:t></w:r>', "10⁻⁴"),
        ('<w:r><w:t>5</w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r>', "5μg"),
        ("<w:del><w:r><w:delText>100</w:delText></w:r></w:del><w:ins><w:r><w:t>200</w:t></w:r></w:ins>", "200"),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>b</m:t></m:r></m:den></m:f></m:oMath>",
            r"$\frac{a}{b}$",
        ),
        (run("2") + run("1", RAISED) + run("0 ", RAISED) + run("bytes"), "2¹⁰ bytes"),
        (run("10") + run("3", '<w:position w:val="6"/><w:sz w:val="14"/>'), "10³"),
        (run("S", "<w:b/>") + run("pring ") + run("is", "<w:i/>") + run(" here"), "Spring *is* here"),
        (run("one") + "<w:r><w:br/></w:r>" + run("two"), "one\ntwo"),
        (run("4 ") + field('SYMBOL 87 \\f "Symbol" \\s 10'), "4 Ω"),
        (run("Name: ") + field("FORMTEXT", '<w:textInput><w:default w:val="Ida"/></w:textInput>'), "Name: Ida"),
        (run("Logo \ue123"), "Logo \ufffd"),
        (
            f'{run("a")}<w:r><w:object {VML}><o:OLEObject ProgID="Visio.Drawing"/></w:object></w:r>{run("b")}',
            "a [Embedded object, not read: Visio.Drawing] b",
        ),
        (f'<w:r><w:pict {VML}><v:shape><v:textpath string="VOID"/></v:shape></w:pict></w:r>', "VOID"),
    ],
)
def test_word_text_reads_as_displayed(read, runs, text):
    assert read("a.docx", word(runs)).text == f"{text}\n"


def words_of(read, document) -> str:
    return " ".join(read("a.docx", samples.saved(document)).text.split())


def test_a_style_strikes_out_its_text(read):
    (document := Document()).styles.add_style("Void", 2).font.double_strike = True
    add_paragraphs(document, run("60", '<w:rStyle w:val="Void"/>') + run("65"))
    assert words_of(read, document) == "~~60~~65"


def test_stars_in_two_cells_are_not_taken_for_emphasis(read):
    document = Document()
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["2*3", "4*5"], strict=True):
        cell.text = text
    assert words_of(read, document).endswith("| 2*3 | 4*5 |")


def test_a_large_first_letter_stays_in_its_word(read):
    add_paragraphs(document := Document(), f'<w:pPr><w:framePr w:dropCap="margin"/></w:pPr>{run("O")}', run("nce more"))
    assert words_of(read, document) == "Once more"


def test_a_deleted_paragraph_mark_joins_two_paragraphs(read):
    add_paragraphs(document := Document(), f"<w:pPr><w:rPr><w:del {CHANGE}/></w:rPr></w:pPr>{run('Sun')}", run("day"))
    assert words_of(read, document) == "Sunday"


def test_lists_of_one_definition_count_on_unless_restarted(read):
    define_list(document := Document(), 70, ("upperRoman", "Part %1"), ("lowerLetter", "%1(%2)"))
    use_list(document, 71, 70)
    use_list(document, 72, 70, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>')
    add_paragraphs(
        document, item("x", 70), item("x", 70, 1), item("x", 71), item("x", 71, 1), item("x", 72), item("x", 72)
    )
    assert words_of(read, document) == "Part I x I(a) x Part II x II(a) x Part IX x Part X x"


def test_table_rows_inside_a_content_control_are_read_and_deleted_ones_are_not(read):
    document = Document()
    kept, deleted = (row._tr for row in document.add_table(2, 1).rows)
    for row, text in ((kept, "kept"), (deleted, "gone")):
        row.tc_lst[0].p_lst[0].add_r().text = text
    deleted.insert(0, parse_xml(f"<w:trPr {nsdecls('w')}><w:del {CHANGE}/></w:trPr>"))
    kept.addprevious(control := parse_xml(f"<w:sdt {nsdecls('w')}><w:sdtContent/></w:sdt>"))
    control[0].append(kept)
    assert words_of(read, document) == "| | | --- | | kept |"


def test_a_footer_keeps_its_marks_and_links(read):
    document = Document()
    footer = document.sections[0].footer
    key = footer.part.relate_to(MANUAL, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    content = f'{run("v1", "<w:strike/>")}<w:hyperlink r:id="{key}" w:anchor="care">{run("v2")}</w:hyperlink>'
    footer._element.append(parse_xml(f"<w:p {nsdecls('w', 'r')}>{content}</w:p>"))
    assert words_of(read, document) == f"[Footer] ~~v1~~[v2]({MANUAL}#care)"


@pytest.mark.parametrize(("name", "text"), [("a.html", "10² | 4"), ("a.bin", "[Embedded object, not read]")])
def test_a_file_that_word_merges_in_is_read_or_remarked_on(read, name, text):
    (document := Document()).element.body.insert(0, parse_xml(f'<w:altChunk {nsdecls("w", "r")} r:id="aFChunk"/>'))
    added = {"word/_rels/document.xml.rels": links(aFChunk=name), f"word/{name}": "<p>10<sup>2</sup> | 4"}
    assert read("a.docx", zipped(unzipped(samples.saved(document)) | added)).text == f"{text}\n"


def test_word_95_gives_its_plain_text_and_says_so(read):
    text = b"Total\x07\x13 =SUM(A) \x1412\x15\x07\x07Paid\r"
    stream = struct.pack("<2xH20xII", 101, 32, 32 + len(text)) + text
    found = read("a.doc", ole({"WordDocument": stream})).text
    assert found == "[Only the plain text of this old file was read.]\n\nTotal | 12\n\nPaid\n"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\ffres1\ffdefres0}}}{\fldrslt}} Yes", "☒ Yes"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\ffres25\ffdefres1}}}{\fldrslt}}", "☒"),
        (r'{\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt}}g', "μg"),
        (r"{\f1\'b1\u-3987\'3f}5", "±μ5"),
        (r"x\super\u8722?1\nosupersub  y\sub 2\plain  z", "x⁻¹ y₂ z"),
        (r"10{\up6 3}{\xe\v index}", "10³"),
        (r"{\listtext\f1\'b7\tab}\ls1 Milk", "- Milk"),
        (r"{\object{\*\objclass Excel.Sheet}{\result{\pict 00}}}", "[Embedded object, not read: Excel.Sheet]"),
        (r"{\*\shppict{\pict 00}}{\nonshppict{\pict 00}}", "[Picture, not read]"),
        (r"{\shp{\*\shpinst{\sp{\sn pib}{\sv{\pict 00}}}}{\shprslt{\pict 00}}}", "[Picture, not read]"),
    ],
)
def test_rich_text_reads_as_displayed(read, body, text):
    data = r"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}}" + body + "}"
    assert read("a.rtf", data.encode()).text == f"{text}\n"


def test_opendocument_lists_continue_and_restart(read):
    style = """<text:list-style style:name="L">
        <text:list-level-style-number text:level="1" style:num-format="I" style:num-suffix="."/>
        <text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/></text:list-style>"""
    body = """<text:list text:style-name="L"><text:list-item><text:p>x</text:p>
          <text:list><text:list-item><text:p>x</text:p></text:list-item></text:list></text:list-item></text:list>
        <text:list text:style-name="L" text:continue-numbering="true">
          <text:list-item><text:p>x</text:p></text:list-item>
          <text:list-item text:start-value="5"><text:p>x</text:p></text:list-item></text:list>
        <text:list text:style-name="L"><text:list-item><text:p>x</text:p></text:list-item></text:list>"""
    assert " ".join(read("a.odt", opendocument("text", body, style)).text.split()) == "I. x I.a x II. x V. x I. x"


def test_an_opendocument_form_gives_its_answers(read):
    body = """<office:forms xmlns:form="urn:oasis:names:tc:opendocument:xmlns:form:1.0"><form:form>
        <form:checkbox form:id="a" form:label="Paid" form:current-state="checked"/>
        <form:text form:id="b" form:current-value="Ida"/></form:form></office:forms>
        <text:p><draw:control draw:control="a"/>by<draw:control draw:control="b"/></text:p>"""
    assert read("a.odt", opendocument("text", body)).text == "☒ Paid by Ida\n"


def test_word_headers_footers_and_comments_are_read(read):
    document = Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.sections[0].footer.paragraphs[0].text = "Ref 77"
    document.add_comment(document.add_paragraph("Body").runs, text="Check this", author="Auditor")
    text = read("a.docx", samples.saved(document)).text
    assert text == "[Header]\nDraft\n\nBody\n\n[Footer]\nRef 77\n\n[Comment by Auditor]\nCheck this\n"


def test_an_old_word_file_joins_and_drops_nothing(read):
    text = read("a.doc", legacy("contract.doc")).text
    assert "10² " in text
    assert "Pay 200" in text
    assert "| 33 | 44 | 55 |" in text
    assert text.startswith("[Header]\nHEADER Confidential\n\n")
    assert text.index("TEXTBOX") < text.index("[Footer]\nFOOTER ref 77") < text.index("]\nCOMMENT check")


def test_rich_text_joins_and_drops_nothing(read):
    data = rb"{\rtf1\ansi{\header Draft}Caf\'e9 10{\super\b0 4} \{ pay {\deleted 100}200 C:\\deleted{\shp{\*\shpinst{\shptxt Boxed}}}\par}"  # noqa: E501
    text = read("a.rtf", data).text
    assert text.startswith(r"Café 10⁴ { pay ~~100~~200 C:\deleted Boxed")
    assert "[Header]\n\nDraft" in text
    assert text.count("Boxed") == 1


def test_opendocument_text_joins_and_drops_nothing(read):
    style = '<style:style style:name="up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>'  # noqa: E501
    body = """<text:p>Pay 10<office:annotation><dc:creator>Auditor</dc:creator><text:p>9</text:p></office:annotation>0
        for 10<text:span text:style-name="up">4</text:span></text:p>"""
    header = f"<office:document-styles {ODF}><style:master-page><style:header><text:p>Draft</text:p></style:header></style:master-page></office:document-styles>"  # noqa: E501
    text = read("a.odt", opendocument("text", body, style, {"styles.xml": header})).text
    assert " ".join(text.split()) == "[Header] Draft Pay 100 for 10⁴ [Comment by Auditor] 9"


def test_a_book_is_read_in_the_order_of_its_spine(read):
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>{}</p></body></html>'
    items = "".join(f'<item id="{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in "ab")
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": f'<package><manifest>{items}</manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></package>',  # noqa: E501
        "a.xhtml": page.format("Then 10<sup>4</sup>"),
        "b.xhtml": page.format('<link rel="stylesheet" href="s.css"/>First <b class="old">5</b><img src="a.png"/>'),
        "s.css": ".old { text-decoration: line-through }",
    }
    assert read("a.epub", zipped(book)).text == "First **~~5~~** [Picture, not read]\n\nThen 10⁴\n"


def test_an_empty_document_says_so(read):
    assert read("a.docx", samples.docx([])).text == "[No text was found in this file.]\n"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("locked.docx", ole({"EncryptionInfo": b"x", "EncryptedPackage": b"x"}), Cause.PASSWORD),
        ("locked.doc", ole({"WordDocument": b"\xec\xa5\xc1\0\0\0\0\0\0\0\0\1" + bytes(900)}), Cause.PASSWORD),
        ("locked.xls", ole({"Workbook": b"\x09\x08\0\0\x2f\0\0\0"}), Cause.PASSWORD),
        (
            "locked.ppt",
            ole({"PowerPoint Document": b"x", "Current User": bytes(12) + b"\xdf\xc4\xd1\xf3" * 2}),
            Cause.PASSWORD,
        ),
        ("locked.odt", opendocument("text", "", parts={"META-INF/manifest.xml": "<encryption-data/>"}), Cause.PASSWORD),
        ("cut.docx", samples.docx(["Text"])[:3000], Cause.DAMAGED),
        ("cut.doc", legacy("contract.doc")[:3000], Cause.DAMAGED),
        ("cut.rtf", rb"{\rtf1 The penalty is 25", Cause.DAMAGED),
        ("empty.docx", b"", Cause.DAMAGED),
        ("other.docx", zipped({"a.txt": "a"}), Cause.DAMAGED),
        ("archive.zip", zipped({"a.txt": "a"}), Cause.BINARY),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(refusal, name, data, cause):
    assert refusal(name, data) is cause


def test_a_small_archive_that_unpacks_past_the_limit_is_refused(refusal):
    buffer = io.BytesIO(zipped(unzipped(samples.docx(["Text"]))))
    with (
        zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("x.xml", "w") as part,
    ):
        for _ in range(501):
            part.write(bytes(2**20))
    assert refusal("a.docx", buffer.getvalue()) is Cause.TOO_LARGE
