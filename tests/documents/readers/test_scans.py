from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw, ImageFont
from PIL.TiffImagePlugin import IFDRational
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from documents.readers.remarks import without_remarks
from documents.readers.results import Cause
from documents.sandbox import client
from tests import samples

LINES = "Forty pallets arrived\nThe penalty is 2500 euros"
NOTICE = "[Read by OCR, which can mistake characters.]\n"
UNREAD = "[Text that could not be read: it is unclear, or in a script that OCR does not know.]"
FILES = Path(__file__).parent / "files"


def drawn(size, *placed):
    image = Image.new("L", size, "white")
    for place, text in placed:
        ImageDraw.Draw(image).text(place, text, font=ImageFont.load_default(20))
    return image


def outlines_of(image):
    """For each letter, its outer edge and its holes, with y growing upwards."""
    ink = np.asarray(image.resize((4 * image.width, 4 * image.height), Image.Resampling.BICUBIC))[::-1] < 128
    edges, (nesting,) = cv2.findContours(ink.astype("uint8"), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    letters = defaultdict(list)
    for index, (edge, (*_, outer)) in enumerate(zip(edges, nesting, strict=True)):
        letters[index if outer < 0 else outer].append((edge[:, 0] / 4).tolist())
    return letters.values()


def test_only_pages_that_need_it_are_asked_for(tmp_path):
    canvas = Canvas(None, pagesize=samples.CARD)
    for kind in ["typed", "scanned", "logo", "recognised", "scanned"]:
        if kind != "typed":
            canvas.drawImage(ImageReader(samples.picture("x")), 0, 0, *((30, 30) if kind == "logo" else samples.CARD))
        if kind != "scanned":
            text = canvas.beginText(40, 100)
            text.setTextRenderMode(3 if kind == "recognised" else 0)
            text.textLines("Words of its own")
            canvas.drawText(text)
        canvas.showPage()
    source, target = tmp_path / "source", tmp_path / "target"
    source.write_bytes(canvas.getpdfdata())

    assert client.convert(source, "a.pdf", target, {}).unscanned == [2, 5]
    assert client.convert(source, "a.pdf", target, {2: "Two"}).unscanned == [5]
    starts = client.convert(source, "a.pdf", target, {2: "Two\0\ud800\r\n😀", 5: ""}).pages
    text = target.read_bytes().decode()
    assert text[starts[1] : starts[2]] == f"[Page 2]\n{NOTICE}Two\ufffd\ufffd\n😀\n\n"
    assert text[starts[4] :] == "[Page 5]\n[No text was found on this page.]\n\n"


def test_a_scanned_pdf_is_read(read):
    assert read("a.pdf", samples.scanned_pdf([LINES])).pages == [f"[Page 1]\n{NOTICE}{LINES}"]


def test_a_typed_stamp_does_not_hide_the_scan_under_it(read):
    canvas = Canvas(None, pagesize=samples.CARD)
    canvas.drawImage(ImageReader(samples.picture(LINES)), 0, 0, *samples.CARD)
    canvas.drawString(40, 20, "Scanned with a phone")
    text = read("a.pdf", canvas.getpdfdata()).text
    assert LINES in text
    assert text.count("Scanned with a phone") == 1


@pytest.mark.parametrize("angle", [90, 180, 270, 4])
def test_a_turned_scan_reads_as_an_upright_one(read, angle):
    image = samples.picture(LINES).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert read("a.PNG", samples.saved(image, format="PNG")).text == f"{NOTICE}{LINES}\n"


def test_a_photo_is_turned_as_its_camera_says(read):
    exif = Image.Exif()
    exif[0x0112] = 2  # mirrored, which no rotation would repair
    image = samples.picture(LINES).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    assert LINES in read("a.jpg", samples.saved(image, format="JPEG", exif=exif, quality=95)).text


def test_black_text_on_a_transparent_ground_is_read(read):
    shape = samples.picture(LINES)
    image = Image.new("RGBA", shape.size, "black")
    image.putalpha(shape.point(lambda value: 255 - value))
    assert LINES in read("a.png", samples.saved(image, format="PNG")).text


def test_each_frame_of_a_tiff_is_a_page(read):
    data = samples.saved(samples.picture(""), format="TIFF", save_all=True, append_images=[samples.picture(LINES)])
    assert read("fax.tif", data).pages == ["[Page 1]\n[No text was found on this page.]", f"[Page 2]\n{NOTICE}{LINES}"]


def test_a_scanned_table_keeps_its_rows(read):
    image = drawn((600, 160), ((20, 30), "Bolts"), ((300, 30), "120"), ((20, 80), "Nuts"), ((300, 80), "450"))
    assert "Bolts | 120\nNuts | 450" in read("a.png", samples.saved(image, format="PNG")).text


def test_scanned_columns_are_read_one_after_the_other(read):
    lines = [
        (x, n, f"{side} column has sentence {n}") for x, side in [(20, "Left"), (370, "Right")] for n in range(1, 5)
    ]
    image = drawn((700, 220), *(((x, 36 * n), text) for x, n, text in lines))
    assert read("a.png", samples.saved(image, format="PNG")).text.splitlines()[1:] == [text for *_, text in lines]


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
@pytest.mark.parametrize("down", [IFDRational(2997, 10), IFDRational(0, 0)], ids=["fraction", "undefined"])
def test_a_fractional_resolution_is_no_reason_to_refuse(read, kind, down):
    exif = Image.Exif()
    exif.update({282: IFDRational(2997, 10), 283: down, 296: 2})
    assert LINES in read(f"a.{kind}", samples.saved(samples.picture(LINES), format=kind, exif=exif)).text


def test_a_heic_photo_is_read(read):
    assert "Twelve sacks of flour" in read("a.heic", (FILES / "photo.heic").read_bytes()).text


def test_lines_in_an_unknown_script_say_that_they_could_not_be_read(read):
    text = read("a.png", (FILES / "partly-cyrillic.png").read_bytes()).text
    assert text == f"{NOTICE}Delivery note 2041\n{UNREAD}\nTotal 950 euros\n"
    assert without_remarks(text).split() == ["Delivery", "note", "2041", "Total", "950", "euros"]


def test_a_script_that_resembles_latin_is_not_read_as_latin(read):
    canvas = Canvas(None, pagesize=samples.CARD, initialFontName="Symbol", initialFontSize=14)
    canvas.drawString(30, 110, "Το συμβολαιο ληγει τον Ιουνιο".replace("μ", "µ"))
    canvas.drawString(30, 80, "ΤΙΜΟΛΟΓΙΟ ΠΑΡΟΧΗΣ")
    image = pdfium.PdfDocument(canvas.getpdfdata())[0].render(scale=2).to_pil()
    assert read("a.png", samples.saved(image, format="PNG")).text == f"{NOTICE}{UNREAD}\n"


def test_text_that_is_drawn_as_outlines_is_read_beside_typed_text(read):
    canvas = Canvas(None, pagesize=samples.CARD)
    canvas.drawString(40, 20, "Typed in the usual way")
    shape = samples.picture("The deposit is 640 euros")
    canvas.scale(0.5, 0.5)
    for letter in outlines_of(shape):
        path = canvas.beginPath()
        for first, *others in letter:
            path.moveTo(*first)
            for point in others:
                path.lineTo(*point)
            path.close()
        canvas.drawPath(path, stroke=0, fill=1)
    text = read("a.pdf", canvas.getpdfdata()).text
    assert f"Typed in the usual way\n\n[Text in this page's figures]\n{NOTICE}The deposit is 640 euros" in text


def test_a_large_picture_in_which_ocr_finds_nothing_leaves_a_remark(read):
    canvas = Canvas(None, pagesize=samples.CARD)
    canvas.drawImage(ImageReader(samples.picture("")), 0, 40, *samples.CARD)
    canvas.drawString(40, 20, "The harbour at dawn")
    assert read("a.pdf", canvas.getpdfdata()).pages == ["[Page 1]\n[Picture, not read]\n\nThe harbour at dawn"]


def test_a_blank_page_with_a_rule_needs_no_scan(read):
    canvas = Canvas(None)
    canvas.line(40, 800, 550, 800)
    assert read("a.pdf", canvas.getpdfdata()).scanned == []


def test_a_picture_without_text_says_so(read):
    assert read("a.png", samples.png("")).text == "[No text was found in this file.]\n"


def test_broken_and_enormous_pictures_are_refused(refusal):
    assert refusal("a.png", samples.png(LINES)[:900]) is Cause.DAMAGED
    assert refusal("a.png", samples.saved(Image.new("1", (15_000, 15_000)), format="PNG")) is Cause.TOO_LARGE
