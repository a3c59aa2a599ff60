import json

import pytest

from documents.readers.remarks import without_remarks
from documents.readers.results import Cause, Refusal
from documents.sandbox import client


@pytest.fixture
def shown(read):
    return lambda html: " ".join(read("a.html", html.encode()).text.split())


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("gb2312", "gbk", "朱镕基"),
        ("iso-8859-1", "cp1252", "5 €"),
        ("iso-8859-2", "iso-8859-2", "Łódź"),
        ("x-sjis", "cp932", "髙橋①"),
        ("iso-8859-1", "utf-8-sig", "Łódź and 上海"),
        ("iso-8859-1", "utf-8", "Łódź and 上海"),
        ("utf-16", "utf-16", "上海"),
        ("nonsense", "utf-8", "上海"),
    ],
)
def test_a_page_is_decoded_as_it_was_meant(read, declared, encoding, text):
    found = read("a.html", f'<meta charset="{declared}"><p>{text}</p>'.encode(encoding))
    assert (found.text, found.result.encoding) == (f"{text}\n", None)


def test_a_page_that_declares_nothing_names_the_guess(read):
    found = read("a.htm", "<p>Поставка задерживается на две недели.</p>".encode("cp1251"))
    assert (found.text, found.result.encoding) == ("Поставка задерживается на две недели.\n", "cp1251")


def test_a_page_gives_its_title_and_text_but_no_script(read):
    html = b"<title>Rates</title><script>track()</script><div>a_b 10<sup>4</sup></div><div>20</div>"
    assert read("a.html", html).text == "# Rates\n\na_b 10⁴\n\n20\n"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<s>31</s>27", "~~31~~27"),
        ('<span style="TEXT-DECORATION: underline line-through">31</span>27', "~~31~~27"),
        ("<style>p > .was { text-decoration-line: line-through }</style><p><i class=was>31</i> 27", "*~~31~~* 27"),
        ("<style>.a { text-decoration: line-through } #b { text-decoration: none }</style><p class=a id=b>31", "31"),
        ("<del>until <span>May</span></del> June", "~~until May~~ June"),
        ("<del><p>Oars</p><p>Sails</p></del>", "~~Oars~~ ~~Sails~~"),
        ('<table><tr><td>A<td>B<tr style="text-decoration:line-through"><td>Oars<td>4</table>', "| ~~Oars~~ | ~~4~~ |"),
        ("<style>p { color: } @ {{</style><p style='{'><s>31</s>", "~~31~~"),
    ],
)
def test_what_is_struck_out_stays_so(shown, html, text):
    assert shown(html).endswith(text)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("log<sub>2</sub>64 and 3<sup>k+1</sup>", "log₂64 and 3ᵏ⁺¹"),
        ('5<span style="vertical-align:super">3</span>', "5³"),
        ("<style>.low { vertical-align: sub }</style>SO<span class=low>4</span>", "SO₄"),
        ('in 1990<sup><a href="#n">7</a></sup>', "in 1990⁷"),
        ('7 <font face="Symbol">m</font>m', "7 μm"),
        ("<math><mfrac><mn>3</mn><mn>4</mn></mfrac><msup><mi>x</mi><mn>2</mn></msup></math>", "(3)/(4)x²"),
        ('<math alttext="\\pi r^2"><mi>π</mi></math>', "$\\pi r^2$"),
    ],
)
def test_position_and_font_keep_their_meaning(shown, html, text):
    assert shown(html) == text


@pytest.mark.parametrize(
    "html",
    [
        '<div style="display:grid"><span>7</span><span>300</span></div>',
        "<style>.row { display: inline-flex }</style><p class=row><span>7</span><span>300</span>",
        "<style>span + span { margin-left: 1em }</style><span>7</span><span>300</span>",
        '<span style="display:inline-block;width:9em">7</span>300',
        '7<span style="float:right">300</span>',
        '7<span style="padding:0 8px">300</span>',
        '<link rel="stylesheet" href="site.css"><p class="d-flex"><span>7</span><span>300</span>',
        "<header>7</header><footer>300</footer>",
        "<button>7</button><button>300</button>",
        "<label>7</label><label>300</label>",
        '<a href="#a">7</a><a href="#b">300</a>',
        '<a href="#a">7<br></a>300',
        "<body>7</body></html>\n300",
    ],
)
def test_what_a_browser_sets_apart_does_not_run_together(shown, html):
    assert shown(html) == "7 300"


@pytest.mark.parametrize(
    "html",
    [
        "<span class=a>Har</span><span class=b>bour</span>",
        '<span style="margin:4px 0">Har</span><span style="padding-left:0.5px">bour</span>',
        '<span style="float:left">H</span>arbour',
        "Har&shy;bour",
    ],
)
def test_a_word_in_several_pieces_stays_one_word(shown, html):
    assert shown(html) == "Harbour"


def test_a_form_shows_what_was_filled_in(shown):
    html = """Boats<input value=3><input type=hidden value=token><input type=password value=secret>
        <label><input type=radio name=r>Sail</label><label><input type=radio name=r checked>Motor</label>
        <input type=CHECKBOX checked>Insured <select><option>Oslo<option selected>Bergen</select>
        <select><option>First<option>Second</select><textarea>Arrives late</textarea>"""
    assert shown(html) == "Boats 3 ☐ Sail ☒ Motor ☒ Insured Bergen First Arrives late"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<ol start=4><li>Oars<li>Sails</ol>", "4. Oars 5. Sails"),
        ("<ol type=a start=3><li>Oars<li value=7>Sails</ol>", "* c. Oars * g. Sails"),
        ("<style>ol { list-style: upper-roman inside }</style><ol reversed><li>Oars<li>Sails", "* II. Oars * I. Sails"),
    ],
)
def test_a_list_has_the_labels_that_a_browser_gives_it(shown, html, text):
    assert shown(html) == text


def test_links_keep_their_targets(shown):
    html = '<a href="https://example.org/t">terms</a>, <a href="mailto:a@example.org">Ann</a>, <a href="#top">top</a>'
    assert shown(html) == "[terms](https://example.org/t), [Ann](mailto:a@example.org), top"


def test_what_is_not_read_or_not_shown_leaves_a_remark_that_search_ignores(shown):
    html = """Sales:<img src=a.png><img src=b.png alt="By month"><img src=dot.gif width=1 height=1>
        <svg><text>12</text><text>40</text></svg><iframe src=map.html></iframe><b hidden>Draft</b>"""
    text = shown(html)
    assert text == (
        "Sales: [Picture, not read] [Picture, not read: By month] [Picture, not read] 12 40 "
        "[Embedded object, not read] **[Hidden on the page: Draft]**"
    )
    assert "read" not in without_remarks(text)


def test_a_line_break_at_the_end_of_bold_text_is_kept(read):
    assert read("a.html", b"<b>Sold to:<br> </b>Ann").text == "**Sold to:**\nAnn\n"


def test_a_cell_that_spans_rows_shifts_nothing(read):
    html = b"<table><tr><td><table><tr><th>Area<th>Sum<tr><td rowspan=2>North<td>1<tr><td>2</table></table>"
    assert read("a.html", html).text == "| Area | Sum |\n| --- | --- |\n| North | 1 |\n|  | 2 |\n"


def test_a_cell_keeps_its_lines_and_bars_to_itself(shown):
    assert shown("<table><tr><th>A<th>B<tr><td>12<br>500<td>x|y</table>").endswith(r"| 12<br>500 | x\|y |")


def test_a_row_of_a_layout_table_stays_on_one_line(read):
    html = b"<table role=presentation><tr><td>Rope<td><td>9.50<tr><td>Tar<td><td>4.00</table>"
    assert read("a.html", html).text == "Rope | 9.50\n\nTar | 4.00\n"


def test_an_element_that_closes_itself_hides_nothing(shown):
    assert shown('<html><head><title/><style>p {}</style><script src="a.js"/></head><p>Moorings') == "Moorings"


def test_a_page_that_never_closes_its_tags_is_read_to_its_end(shown):
    assert shown("<font>line " * 3000 + "<s>last</s>").endswith("line ~~last~~")


def test_a_feed_is_read_by_markitdowns_own_converter(read, refusal):
    item = "<item><title>Lock closed</title><description>&lt;b&gt;Until May&lt;/b&gt;</description></item>"
    feed = f"<rss><channel><title>Canal news</title>{item}</channel></rss>".encode()
    assert refusal("news.rss", feed[:-20]) is Cause.DAMAGED
    assert " ".join(read("news.rss", feed).text.split()) == "# Canal news ## Lock closed **Until May**"


def test_a_damaged_feed_is_refused_whatever_the_child_imported_first(refusal):
    client.pool.stop()
    with pytest.raises(Refusal):
        client.run("documents.tables.engine.building:build")
    assert (
        refusal("news.rss", b"<rss><channel><title>News</title><item><description>&lt;b&gt;May&lt;/b&gt;")
        is Cause.DAMAGED
    )


def notebook(*cells):
    return json.dumps({"cells": cells}).encode()


def test_a_notebook_keeps_its_outputs(read, refusal):
    outputs = [{"data": {"text/plain": ["42"]}}, {"data": {"image/png": "AAAA"}}, {"ename": "KeyError", "evalue": "x"}]
    code = {"cell_type": "code", "source": ["6*7"], "outputs": outputs}
    assert refusal("a.ipynb", b'{"cells": [') is Cause.DAMAGED
    assert read("a.ipynb", notebook({"cell_type": "markdown", "source": "# Sums"}, code)).text.split("\n\n") == [
        "# Sums",
        "```\n6*7\n```",
        "[Output]\n```\n42\n```",
        "[Output, not read: image/png]",
        "[Output]\n```\nKeyError: x\n```\n",
    ]


def test_a_notebook_reads_its_pages_and_remarks_on_its_pictures(read):
    outputs = [
        {"data": {"text/plain": "<Figure>", "image/png": "AAAA"}},
        {"data": {"text/plain": "<Styler>", "text/html": ["<s>8</s> m<sup>2</sup>"]}},
        {"text": "\x1b[1mdone\x1b[0m"},
    ]
    prose = {"cell_type": "markdown", "source": "See ![the plan](data:image/png;base64,AAAA)."}
    assert read("a.ipynb", notebook(prose, {"cell_type": "code", "source": "", "outputs": outputs})).text == (
        "See [Picture, not read: the plan].\n\n[Output]\n```\n<Figure>\n```\n[Output, not read: image/png]\n\n"
        "[Output]\n~~8~~ m²\n\n[Output]\n```\ndone\n```\n"
    )


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        ("b {position: relative; top: -.5em; font-size: 75%}", "10⁴"),
        ("b {position: relative; bottom: -2px; font-size: .8em}", "10₄"),
        ("b {vertical-align: top; font-size: smaller}", "10⁴"),
        ("b {vertical-align: top}", "104"),
        ("@media screen and (min-width: 600px) { i {color: red} b {text-decoration: line-through} }", "10~~4~~"),
        ("@media print { b {text-decoration: line-through} }", "104"),
    ],
)
def test_other_ways_to_raise_or_strike_out_count_too(shown, rules, text):
    assert shown(f"<style>{rules}</style>10<b>4</b>").replace("*", "") == text


def test_deleted_text_is_struck_out_however_it_is_shown(shown):
    assert shown('<del style="text-decoration: none; background: pink">30</del><ins>60</ins>') == "~~30~~60"


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ('.due::before { content: "-" }', "Sum -12.50"),
        (r"p > .due:before { content: '\2212 ' }", "Sum −12.50"),
        ('.due::before { content: "(" } h1, .due::after { color: red; content: ")" }', "Sum (12.50)"),
        ('/* a { */ .due::after { content: " " attr(data-unit) "; }" }', "Sum 12.50 EUR; }"),
        ('#sum::before { content: "-" } .due::before { content: "+" }', "Sum -12.50"),
        ('.due::before { content: "-" } p .due::before { content: none }', "Sum 12.50"),
        ('@media screen { .due::before { content: "-" } } @media print { .due::after { content: "x" } }', "Sum -12.50"),
        ('.due::after { content: "."; visibility: hidden }', "Sum 12.50"),
        ('.due:hover::after { content: "tip" }', "Sum 12.50"),
        (r'.due::before { content: "\f105" url("a.png") / "arrow" }', "Sum 12.50"),
    ],
)
def test_text_that_the_pages_css_adds_is_read(shown, css, expected):
    assert shown(f'<style>{css}</style><p>Sum <span id="sum" class="due" data-unit="EUR">12.50</span></p>') == expected


def test_a_sign_that_css_adds_to_a_cell_is_read(shown):
    table = "<table><tr><th>Item<th>Sum<tr><td>Rope<td class=due>4.00</table>"
    assert "| Rope | -4.00 |" in shown(f'<style>td.due::before {{ content: "-" }}</style>{table}')


@pytest.mark.parametrize("damage", ['"\\', ';a{\\"', "/*"])
def test_css_with_open_quotes_or_comments_is_read_in_time(shown, damage):
    assert shown(f"<style>p::before {{ color: red }} {damage * 200_000}</style><p>Sum</p>") == "Sum"
