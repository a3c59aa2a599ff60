import re

import pytest

from core.markdown import escaped, to_html


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "利润率**提升5%**以上，成本**下降3%**左右。",
            "利润率<strong>提升5%</strong>以上，成本<strong>下降3%</strong>左右。",
        ),
        ("**注意：**租金为**50,000元**", "<strong>注意：</strong>租金为<strong>50,000元</strong>"),
        ("称为**“甲方”**和**`b`**的", "称为<strong>“甲方”</strong>和<strong><code>b</code></strong>的"),
        ("**方案A**3年，**注意： **无", "<strong>方案A</strong>3年，<strong>注意： </strong>无"),
        ("これは**「重要」**です", "これは<strong>「重要」</strong>です"),
        ("**계약(안)**은", "<strong>계약(안)</strong>은"),
        ("删~~（旧）~~新", "删<s>（旧）</s>新"),
    ],
)
def test_bold_needs_no_spaces_around_it(source, expected):
    assert to_html(source) == f"<p>{expected}</p>\n"


@pytest.mark.parametrize("text", ["张**，李**。", "单价*（1+税率）*数量", "合同_终稿_v2", "算2**10和3**2", "a**(b)**c"])
def test_marks_that_mean_something_else_stay(text):
    assert to_html(text) == f"<p>{text}</p>\n"


def test_escaped_marks_stay():
    assert to_html(escaped("**合同**")) == "<p>**合同**</p>\n"


@pytest.mark.parametrize(
    ("source", "links"),
    [
        ("详见https://example.com/a，然后联系王经理。", ["https://example.com/a"]),
        ("详见https://example.com/a或[官网](https://example.org)。", ["https://example.com/a", "官网"]),
        ("见https://example.com:8080和https://example.org了解", ["https://example.com:8080", "https://example.org"]),
        ("“https://example.com/a”（mailto:a@example.com收）", ["https://example.com/a", "mailto:a@example.com"]),
        ("见https://example.com/wiki/苹果_(公司)。", ["https://example.com/wiki/苹果_(公司)"]),
        ("从https://example.com/2026年报.pdf下载", ["https://example.com/2026年报.pdf"]),
        ("https://例子.中国/?q=租金&a=1。", ["https://例子.中国/?q=租金&amp;a=1"]),
    ],
)
def test_a_bare_address_ends_where_the_sentence_goes_on(source, links):
    assert re.findall("<a [^>]*>(.*?)</a>", to_html(source)) == links
