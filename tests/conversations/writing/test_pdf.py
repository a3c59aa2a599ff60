from functools import partial

import pypdfium2
import pytest
import typst

from conversations.writing.formats import make
from documents.typesetting import compiler, emoji_names, fonts
from documents.typesetting.client import MissingFont
from tests.conversations.talking import use_tool
from tests.conversations.writing.opening import pdf_links, pdf_text, stored, written

# Unicode has not assigned this character, so no machine has a font for it.
UNASSIGNED = "\u0378"


def made(text):
    return make("a.pdf", text).data


def boxes(text):
    """The left, bottom, right and top of each character."""
    with pypdfium2.PdfDocument(made(text)) as pdf:
        page = pdf[0].get_textpage()
        return [(page.get_text_range(at, 1), page.get_charbox(at)) for at in range(page.count_chars())]


def test_a_pdf_is_written_revised_and_read_back(api, model, thread, write):
    write("Plan.PDF", "# Plan\n\nStart in **May**. 五月开始。")
    use_tool(api, model, thread, "revise_output_file", name="Plan.PDF", old_text="May", new_text="June")

    assert pdf_text(stored(api, thread, "Plan_v2.PDF")) == "Plan Start in June. 五月开始。 1 / 1"
    assert "June" in use_tool(api, model, thread, "read_conversation_file", name="Plan_v2.PDF")["content"]


def test_every_kind_of_block_is_set():
    text = "## Two\n\n5. a\n   - b\n6. c\n\n> Said\n\n---\n\n```\nif x:\n```\n\n|h|i|\n|-|-:|\n|j|~~k~~|"
    assert pdf_text(made(text)) == "Two 5. a • b 6. c Said if x: h i j k 1 / 1"


def test_typsts_own_notation_stays_text():
    text = '#read("report.typ") #(1+1) @label <b> // = x'
    assert pdf_text(made(f"{text}\n\n`{text}`\n\n$$\\text{{#(2+2)}}$$")) == f"{text} {text} #(2+2) 1 / 1"


def test_only_web_addresses_are_linked():
    assert pdf_links(made("[a](https://example.com/a) [b](//host/share) [c](ms-word:x)")) == ["https://example.com/a"]


def test_a_fraction_is_stacked():
    found = dict(boxes(r"$$\frac{7}{8}$$"))
    assert found["7"][1] > found["8"][3]


@pytest.mark.parametrize(
    "latex",
    [
        r"\sum_{i=1}^n \int_0^1 \lim_{x \to 0} \sqrt[3]{x} \sqrt{y} \binom{n}{k} \left. \frac a b \right|",
        r"\hat{y} \bar{x} \underline{z} \overbrace{a}^b \underbrace{a}_b \boxed{x} \cancel{x} \phantom{x} \quad 利润",
        r"\begin{pmatrix} 1 & 2 \\ 3 \end{pmatrix} \begin{cases} 1 & x \end{cases}",
        r"\begin{aligned} a &= b \\ c &= d \end{aligned}",
    ],
)
def test_a_formula_is_typeset(latex):
    assert "\\" not in pdf_text(made(f"$${latex}$$"))


@pytest.mark.parametrize("latex", [r"\unknown", r"\sqrt{" * 25 + "x" + "}" * 25])
def test_a_formula_that_cannot_be_set_is_shown_as_its_source(latex):
    assert latex in pdf_text(made(f"$${latex}$$")).replace(" ", "")


def test_a_hebrew_paragraph_starts_on_the_right():
    found = dict(boxes("שלום עולם\n\nEnglish"))
    assert found["ש"][0] > found["ע"][0] > 400 > found["E"][0]


@pytest.mark.parametrize(
    "text",
    ["x" * 300, f"```\n{'x' * 300}\n```", f"|a|b|\n|-|-|\n|c|{'x' * 300}|", "|xxxxxxxxxx" * 30 + "\n" + "|-" * 30],
    ids=["word", "code", "cell", "columns"],
)
def test_nothing_runs_off_the_page(text):
    edges = [box[2] for character, box in boxes(text) if character == "x"]
    assert len(edges) >= 300
    assert max(edges) < 535


def test_a_character_without_a_font_is_refused(api, thread, write):
    assert "U+0378" in write("a.pdf", f"Text {UNASSIGNED}")["error"]
    assert written(api, thread) == []


def test_hindi_is_refused_rather_than_spelled_out_in_the_font_for_formulas():
    with pytest.raises(compiler.MissingGlyph, match="श"):
        compiler.check_glyphs("Mr शर्मा", [], typst.Fonts(include_system_fonts=False))


@pytest.mark.parametrize(("text", "package"), [("中", "fonts-noto-cjk"), ("ไ", "fonts-noto-core")])
def test_a_refusal_names_what_to_install(text, package):
    assert package in str(MissingFont(text))


def test_a_refusal_names_the_mark_and_not_the_digit_under_it():
    assert "U+20DD" in str(MissingFont("1\u20dd"))


def test_no_emoji_stops_a_pdf():
    text = "## 📊 Summary\n\n1️⃣ 👩🏽‍💻 🇩🇪 🛡️ `🚀`[^1]\n\n|Risk|\n|-|\n|🔴 ✅ ⚠️ ☐|\n\n$\\text{🎯}$\n\n[^1]: 📄 Lease"
    assert all(word in pdf_text(made(text)) for word in ("Summary", "Risk", "Lease"))


def test_an_emoji_does_not_hide_a_character_without_a_font():
    with pytest.raises(MissingFont, match="0378"):
        made(f"📊 {UNASSIGNED}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("🔴 🟢 🇩🇪 👍🏽", "[red circle] [green circle] [Germany] [thumbs up medium skin tone]"),
        ("风险🔴", "风险[红色圆]"),
        ("✅ ❌ © 1 #", "✓ ✗ © 1 #"),
        ("1️⃣", "(1)"),
    ],
)
def test_without_an_emoji_font_an_emoji_is_named(monkeypatch, text, expected):
    monkeypatch.setattr(typst, "Fonts", partial(typst.Fonts, include_system_fonts=False))
    assert fonts.with_stand_ins(text, emoji_names.stand_ins(text)) == expected
