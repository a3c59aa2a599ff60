import pytest

from core.markdown import escaped, to_html


@pytest.mark.parametrize(
    "line",
    [
        "[1]: lease.pdf",
        "[1]: 见合同第三条",
        "[注]: 价格不含税",
        '[1]: lease.pdf "page 3"',
        "[^note]: lease.pdf",
        "[2]: https://example.com/never-linked",
    ],
)
def test_a_note_that_looks_like_a_link_definition_stays_in_sight(line):
    html = to_html(f"The rent is fixed [1] [注] [^note].\n\n{line}")
    assert line.split(":")[0] + ": " in html
    assert line.split()[1] in html


def test_a_definition_that_a_link_uses_is_hidden():
    html = to_html("See [the act][Act].\n\n[act]: https://example.com/a\n[act]: https://example.com/b")
    assert '<a href="https://example.com/a"' in html
    assert ">https://example.com/a</a>" not in html
    assert ">https://example.com/b</a>" in html


def test_a_definition_may_lead_to_a_written_file():
    html = to_html("See [the report].\n\n[the report]: a.docx", {"/mnt/user-data/outputs/a.docx": "/a"})
    assert html == '<p>See <a href="/a" download>the report</a>.</p>\n'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Fixed.[^1]\n\n[^1]: lease.pdf", "<p>Fixed.[1]</p>\n<p>[1]: lease.pdf</p>"),
        ("Match [^0] here", "Match [^0] here"),
        ("80 m<sup>2</sup>, 10<sup>-3</sup>, CO<sub>2</sub>, 1<sup>st</sup>", "80 m², 10⁻³, CO₂, 1ˢᵗ"),
        ("V<sub>peak</sub>", "V&lt;sub&gt;peak&lt;/sub&gt;"),
        ("`m<sup>2</sup>`", "<code>m&lt;sup&gt;2&lt;/sup&gt;</code>"),
        (escaped("m<sup>2</sup>"), "m&lt;sup&gt;2&lt;/sup&gt;"),
        ("- [ ] call\n- [x] **sign**", "<li>☐ call</li>\n<li>☑ <strong>sign</strong></li>"),
        ("[x] is no task", "<p>[x] is no task</p>"),
    ],
)
def test_footnotes_indices_and_checklists_read_as_meant(source, expected):
    assert expected in to_html(source)
