import pytest

from core.markdown import to_html

OUTPUTS = "/mnt/user-data/outputs"
URLS = {f"{OUTPUTS}/a.md": "/a", f"{OUTPUTS}/Q3 report (new).docx": "/q3", f"{OUTPUTS}/报告.docx": "/zh"}


@pytest.mark.parametrize(
    ("source", "url"),
    [
        (f"[it]({OUTPUTS}/a.md)", "/a"),
        (f"[it](sandbox:{OUTPUTS}/a.md)", "/a"),
        ("[it](a.md)", "/a"),
        (f"![it]({OUTPUTS}/a.md)", "/a"),
        (f"It is in {OUTPUTS}/a.md.", "/a"),
        (f"It is in `{OUTPUTS}/a.md`.", "/a"),
        (f"[it]({OUTPUTS}/Q3 report (new).docx)", "/q3"),
        (f"[it]({OUTPUTS}/Q3%20report%20%28new%29.docx)", "/q3"),
        (f"见{OUTPUTS}/报告.docx。", "/zh"),
    ],
)
def test_a_path_leads_to_its_file(source, url):
    assert f'<a href="{url}" download>' in to_html(source, URLS)


@pytest.mark.parametrize(
    "source", [f"[it]({OUTPUTS}/b.md)", f"{OUTPUTS}/a.md.bak", f"[it]({OUTPUTS}/../../logout)", '<a data-file="0">']
)
def test_no_other_path_becomes_a_link(source):
    assert "href" not in to_html(source, URLS)
