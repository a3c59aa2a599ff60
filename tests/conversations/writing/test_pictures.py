import io

import docx
from PIL import Image

from tests import samples
from tests.conversations.talking import use_tool
from tests.conversations.writing.opening import OUTPUTS, paragraphs, parts, pdf_photos, pdf_text, stored
from tests.conversations.writing.test_downloading_answers import downloads
from tests.conversations.writing.test_pdf import UNASSIGNED
from tests.scripted_model import calls, says

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="2000" height="500"><text y="50">{}</text></svg>'


def shapes(word):
    return list(docx.Document(io.BytesIO(word)).inline_shapes)


def attach_a_photo(api, thread):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "Taken at home"})
    api.add_file(thread, "my site.jpg", samples.saved(Image.new("RGB", (300, 100)), format="JPEG", exif=exif))


def test_charts_and_attached_pictures_stand_in_place(api, thread, write):
    attach_a_photo(api, thread)
    api.ask(thread, "Look", "my site.jpg")
    write("c.svg", SVG.format("Old"))
    write("c.svg", SVG.format("Sales 销售"))
    text = f"Before\n\n![Chart]({OUTPUTS}/c.svg)\n\nBetween\n\n![Site](/mnt/user-data/uploads/my site.jpg)"
    assert "warning" not in write("a.docx", text) | write("a.pdf", text)
    word, pdf = stored(api, thread, "a.docx"), stored(api, thread, "a.pdf")

    chart, photo = shapes(word)
    assert paragraphs(word) == ["Before", "", "Chart", "Between", "", "Site"]
    assert (round(chart.width.pt), round(chart.height.pt), chart._inline.docPr.get("descr")) == (465, 116, "Chart")
    assert (photo.width.pt, photo.height.pt) == (75, 225)
    assert not any(b"Taken at home" in part for part in [*parts(word).values(), pdf])
    assert pdf_text(pdf).startswith("Before Sales 销售 Chart Between")
    assert pdf_photos(pdf) == [(100, 300)]


def test_a_description_is_a_caption_unless_it_repeats_something(api, thread, write):
    write("c.svg", SVG.format("Sales [net] by region"))
    blocks = [
        "![Figure 1. **North** leads](c.svg)",
        "![Sales &#91;net&#93; by Region](c.svg)",
        "![c.svg](c.svg)",
        "![Costs](c.svg)",
        "*Figure 2: Costs*",
        "See ![Inline](c.svg)",
    ]
    for name in ("a.docx", "a.pdf"):
        write(name, "\n\n".join(blocks))
    word, pdf = docx.Document(io.BytesIO(stored(api, thread, "a.docx"))), pdf_text(stored(api, thread, "a.pdf"))

    assert [each.text for each in word.paragraphs if each.style.name == "Caption"] == ["Figure 1. North leads"]
    assert word.paragraphs[0].paragraph_format.keep_with_next
    assert pdf.replace("Sales [net] by region", "").split() == "Figure 1. North leads Figure 2: Costs See 1 / 1".split()  # noqa: SIM905


def test_a_chart_with_emoji_is_drawn(api, thread, write):
    write("c.svg", SVG.format("📊 Sales 🟢 <tspan>🇹🇹</tspan> 1️⃣"))
    text = "![📊 Sales](c.svg)"

    assert "warning" not in write("a.docx", text) | write("a.pdf", text)
    assert paragraphs(stored(api, thread, "a.docx")) == [""]
    assert stored(api, thread, "c.svg?as=png").startswith(b"\x89PNG")


def test_the_agent_is_told_of_each_picture_that_was_left_out(api, model, thread, write):
    use_tool(api, model, api.new_thread(), "write_output_file", name="other.svg", content=SVG.format("Private"))
    write("bad.svg", "<svg")
    write("box.svg", SVG.format(UNASSIGNED))
    text = f"![a]({OUTPUTS}/other.svg) ![b](bad.svg) ![c](box.svg)"
    warning = write("a.docx", text)["warning"]

    assert all(reason in warning for reason in ("other.svg is no file", "bad.svg is not a picture", "U+0378"))
    assert paragraphs(stored(api, thread, "a.docx")) == ["a b c"]


def test_a_picture_that_waits_in_the_composer_is_not_in_a_download(api, model, pages, thread):
    model.will(says("![Site](/mnt/user-data/uploads/my site.jpg)"))
    api.ask(thread)
    attach_a_photo(api, thread)
    assert shapes(downloads(pages, thread)[0].content) == []


def test_too_many_pictures_are_refused(write):
    write("c.svg", SVG.format("a"))
    assert "50 pictures" in write("a.pdf", "![](c.svg)" * 51)["error"]


def test_an_answers_download_holds_each_of_its_charts_once(api, model, pages, project):
    api.upload(project, "sales.csv", "Item,Amount\nTea,2\n")
    thread = api.new_thread(project)
    charts = (calls("draw_chart", sql="SELECT * FROM sales", kind="bar", title=title) for title in ("One", "销售 (2)"))
    model.will(*charts, says(f"![One]({OUTPUTS}/One.svg)\n\nDone."))
    api.ask(thread)
    word, pdf, markdown = downloads(pages, thread)

    assert [shape._inline.docPr.get("descr") for shape in shapes(word.content)] == ["One", "销售 (2)"]
    assert pdf_text(pdf.content).count("Tea") == 2
    assert "is a separate file" in markdown.text


def test_an_answer_that_no_font_covers_says_so(api, model, pages, thread):
    model.will(says(UNASSIGNED))
    api.ask(thread)
    word, pdf, _markdown = downloads(pages, thread)

    assert (word.status_code, pdf.status_code) == (200, 422)
    assert "U+0378" in pdf.text
