import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from documents.conversion import client
from documents.conversion.results import Cause, NeedsScan
from tests import samples

LINES = "Forty pallets arrived\nThe penalty is 2500 euros"
NOTICE = "[Read by OCR, which can mistake characters.]\n"


def drawn(size, *placed):
    image = Image.new("L", size, "white")
    for place, text in placed:
        ImageDraw.Draw(image).text(place, text, font=ImageFont.load_default(20))
    return image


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

    assert client.convert(source, "a.pdf", target, {}) == NeedsScan([2, 5])
    assert client.convert(source, "a.pdf", target, {2: "Two"}) == NeedsScan([5])
    assert not target.exists()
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


def test_a_picture_without_text_says_so(read):
    assert read("a.png", samples.png("")).text == "[No text was found in this file.]\n"


def test_broken_and_enormous_pictures_are_refused(refusal):
    assert refusal("a.png", samples.png(LINES)[:900]) is Cause.DAMAGED
    assert refusal("a.png", samples.saved(Image.new("1", (15_000, 15_000)), format="PNG")) is Cause.TOO_LARGE
