import hashlib
import json

import pytest

from reviews.models import Cell, Review
from tests import samples
from tests.background import run_tasks
from tests.client import ok
from tests.reviews.finishing import reviewed, run_again
from tests.reviews.reviewing import CAP, CAPPED, LAW, OHIO, TEXAS, Reviewed, knowing, started
from tests.transfer.archives import export, manifest_of, send, unzipped, zipped


@pytest.fixture
def review(api, project, model):
    model.otherwise = knowing()
    first, gone = (
        api.upload(project, "a.pdf", samples.pdf(["Cover", TEXAS, CAPPED])),
        api.upload(project, "b.txt", OHIO),
    )
    review = reviewed(api, project, [LAW, CAP])
    ok(review.change_cell(first, "Cap", value=7))
    api.trash(project, gone)
    ok(api.delete(started(api, project, name="Deleted").url), 204)
    return review


def test_a_review_arrives_whole_and_needs_no_call(api, outsider_api, project, review, model):
    archive, calls = export(api, project), len(model.requests)
    files = unzipped(archive)
    assert "Texas" in files["reviews/Contracts/review.csv"].decode()
    assert not any(b"Ohio" in content for content in files.values())
    copy = ok(send(outsider_api, archive), 201)["id"]
    run_tasks()
    [listed] = ok(outsider_api.get(f"/api/projects/{copy}/reviews"))["reviews"]
    arrived = Reviewed(outsider_api, copy, listed["id"])
    assert arrived.rows() == review.rows()
    assert arrived.sql("SELECT Law, Cap FROM review_contracts")["rows"] == [["Texas", 7]]
    assert (run_again(arrived).get()["status"], len(model.requests)) == ("done", calls)


@pytest.mark.parametrize(
    "damage",
    [
        lambda row: row.update(document_id="0" * 32),
        lambda row: row["cells"].pop(),
        lambda row: row["cells"][1].update(correction="plenty"),
        lambda row: row["cells"][0].update(answer_status="fine"),
    ],
)
def test_a_damaged_row_is_refused_and_leaves_nothing(api, project, review, damage):
    files = unzipped(export(api, project))
    manifest = manifest_of(files)
    entry = manifest["reviews"][0]["rows"]
    damage(row := json.loads(files[entry["path"]]))
    files[entry["path"]] = content = json.dumps(row).encode()
    entry.update(size_bytes=len(content), sha256=hashlib.sha256(content).hexdigest())
    before = Review.objects.count(), Cell.objects.count()
    refusal = ok(send(api, zipped(files | {"manifest.json": json.dumps(manifest)})), 400)
    assert "rows.jsonl:1" in refusal["detail"]
    assert (Review.objects.count(), Cell.objects.count()) == before
