import re

import lxml.html
import pytest

from core.markdown import escaped, settled_length, to_html


def page(source):
    return lxml.html.fragment_fromstring(to_html(source), create_parent="div")


def typeset(source):
    return [(math.get("display"), math.findtext(".//annotation")) for math in page(source).iter("math")]


@pytest.mark.parametrize(
    ("source", "display", "latex"),
    [
        (r"so \(a_1 * b_2 * c\) holds", "inline", "a_1 * b_2 * c"),
        (r"\[ \frac{a}{b} \]", "block", r"\frac{a}{b}"),
        ("so $x^2$.", "inline", "x^2"),
        ("$$E = mc^2$$", "block", "E = mc^2"),
        ("面积为$S=ab$。", "inline", "S=ab"),
        ("CO$_2$", "inline", "_2"),
        ("It costs $5, and $n$ are sold for $8.", "inline", "n"),
        ("Thus\n$$\na\n=\nb\n- c\n$$\nholds", "block", "a\n=\nb\n- c"),
        ("1. Step\n   \\[\n   a + b\n   \\]", "block", "a + b"),
        ("| p | q |\n|-|-|\n| $P(A|B)$ | 1 |", "inline", "P(A|B)"),
        (
            r"$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$",
            "block",
            r"\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}",
        ),
    ],
)
def test_a_formula_is_typeset_and_keeps_its_latex(source, display, latex):
    assert typeset(source) == [(display, latex)]


@pytest.mark.parametrize(
    "text",
    [
        "from $5 to $8",
        "$5-$8, or $10/$12",
        "US$5 and HK$40",
        "5$ or 8$",
        "价格从$5涨到$8",
        "between $1,000 and $2,000.50 ($3k with tax)",
        "set $HOME and $PATH, or $A:$B",
        "rated $$ or $$$",
        "=SUM($A$1:$B$2)",
    ],
)
def test_prices_and_variables_stay_as_written(text):
    assert to_html(text) == f"<p>{text}</p>\n"


@pytest.mark.parametrize("source", ["`$x$`", "```\n$$x$$\n```", r"\$x\$", r"see \[1\]", "|a|b|\n|-|-|\n|$5|8$|"])
def test_code_escapes_and_neighbouring_cells_hold_no_formula(source):
    assert typeset(source) == []


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>alert(1)</script>}",
        r"\text{&#x3C;img src=x onerror=alert(1)&#x3E;}",
        r"\text{</math><a data-file=0>}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x}",
        r"\class{toast}{x}",
        r'\color{red" onclick="alert(1)}{x}',
        r"\hspace{9999em}x",
    ],
)
def test_a_formula_can_run_link_and_style_nothing(latex):
    elements = list(page(rf"\({latex}\)").iter())
    assert not {element.tag for element in elements} & {"script", "img", "a"}
    attributes = {f"{name}={value}" for each in elements for name, value in each.items() if name != "data-source"}
    assert not re.search("href|style=|alert|toast|9999", " ".join(attributes))


@pytest.mark.parametrize(
    "latex", [r"\frac{a", r"\unknown{x}", r"\def\a{\a\a}\a", r"\left( x", "{" * 2000 + "}" * 2000, "x+" * 3000 + "1"]
)
def test_what_cannot_be_typeset_is_shown_as_its_source(latex):
    assert page(rf"\({latex}\)").findtext(".//code") == rf"\({latex}\)"


def test_styled_letters_are_those_that_browsers_draw():
    assert [letter.text for letter in page(r"$\mathbb{R} \mathbf{v}$").iter("mi")] == ["ℝ", "𝐯"]


@pytest.mark.parametrize("piece", ["$x$ ", r"\(\LaTeX\)", "$$\n", r"\[ ", r"\(" + r"\sideset{}{}" * 30 + r"x\)"])
def test_the_page_grows_in_line_with_its_formulas(piece):
    assert len(to_html(piece * 300)) < 70 * len(piece * 300)


def test_a_formula_with_blank_lines_does_not_settle_before_its_end():
    assert settled_length("$$\na\n\n+ b\n\n+ c\n\nd\n\ne") == 0


def test_escaped_text_reads_as_itself():
    name = r"a_b _c_ *d* [e](f) $g$ \(h\) <i> `j` &amp; k|l"
    assert page(escaped(name)).text_content().strip() == name


@pytest.mark.parametrize("text", ["10*20*30 cm", "=A2*B2*$C$2", "(a+b)*(c+d)*2", "2**3 + x**2", "__init__"])
def test_operators_are_not_taken_for_emphasis(text):
    shown = page(f"*So* `{text}` is {text}, **un**like **5**.".replace("$", r"\$"))
    assert f" is {text}, unlike 5." in shown.text_content()
    assert [each.text for each in shown.iter("em", "strong")] == ["So", "un", "5"]


def test_a_negation_is_one_sign_or_else_stays_latex():
    assert [each.text for each in page(r"$$a \not= b \not< c$$").iter("mo")] == ["≠", "≮"]
    assert typeset(r"$$\not p$$") == []


def test_a_tag_stands_apart_from_its_formula():
    assert page(r"$$y = 2x \tag{3}$$").find(".//mtext").getprevious().get("width") == "2em"
