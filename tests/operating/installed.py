"""The main job, through an installed command: python -m tests.operating.installed COMMAND DATA_FOLDER"""

import re
import sys
from contextlib import closing

from tests import samples
from tests.client import Api, eventually, ok
from tests.scripted_model import ScriptedModel, calls, says
from tests.servers import Installation


def check_pages(site):
    with Api(site.url) as browser:
        page = browser.get("/login")
        assert page.status_code == 200 and "<form" in page.text, page.text
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text)
        assert any(".css" in asset for asset in assets), assets
        for asset in [*assets, "/static/admin/css/base.css"]:
            assert browser.get(asset).status_code == 200, asset
        # A sentence of our own: Django's catalogue would translate a word such as "Password" without ours.
        chinese = ok(browser.get("/api/nothing", headers={"Accept-Language": "zh-CN"}), 404)["detail"]
        assert re.search("[\u4e00-\u9fff]", chinese), f"not translated: {chinese}"


def check_main_job(site, model):
    api = site.api()
    project = api.new_project()
    scan = api.upload(project, "scan.pdf", samples.scanned_pdf(["Invoice 48213 is overdue"]))
    api.upload(project, "minutes.docx", samples.docx(["The venue is booked."]))
    for word in ("48213", "venue"):
        eventually(lambda word=word: api.search(project, word)["results"], seconds=240)
    model.will(calls("read_project_document", document_id=scan), says("It is overdue."))
    assert api.ask(api.new_thread(project), "Is it paid?")["messages"][-1]["content"] == "It is overdue."
    assert "48213" in model.last_result["content"]
    site.manage("export_project", project, "export.zip")
    assert len(api.shelf(site.manage("import_project", "owner", "export.zip").stdout.strip())) == 2


def main(command, folder):
    with closing(ScriptedModel()) as model:
        site = Installation(folder, model=model, backends={}, command=[command])
        site.env.pop("PYTHONPATH", None)
        try:
            check_main_job(site.start(), model)
            check_pages(site)
        finally:
            site.stop()
            print(site.log.read_text())
    print("The installed package works.")


if __name__ == "__main__":
    main(*sys.argv[1:])
