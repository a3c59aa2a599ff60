from unittest import mock

import pytest
from botocore.exceptions import ClientError, EndpointConnectionError
from urllib3.exceptions import SSLError

from documents.storage import store
from tests.client import ok
from tests.documents.stored import content, failing, ids, in_trash, purge, put, restore, row, wait_for_sweeps, with_text

pytestmark = pytest.mark.s3

OUTAGES = {
    "unreachable": lambda: failing(store().client, "_make_api_call", EndpointConnectionError(endpoint_url="bucket")),
    "broken TLS": lambda: failing(store().client, "_make_api_call", SSLError("injected")),
    "no error body": lambda: failing(store().client, "_make_api_call", ClientError({}, "HeadObject")),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_answers_503_and_loses_nothing(api, project, outage):
    expired, document = in_trash(api, project, days=31), api.upload(project)

    with OUTAGES[outage]():
        ok(api.send_file(project, "a.txt", "new"), 503)
        for response in (content(api, project, document), restore(api, expired), purge(api, expired)):
            ok(response, 503)
        assert ids(api.trashed()) == [expired]

    assert [(d["id"], d["content_missing"]) for d in api.shelf(project)] == [(document, False)]


def test_a_missing_bucket_is_an_outage_and_not_missing_content(api, project):
    trashed, document = in_trash(api, project), api.upload(project)

    with mock.patch.object(store(), "bucket_name", "no-such-bucket"):
        ok(content(api, project, document), 503)
        ok(purge(api, trashed), 503)

    assert ids(api.trashed()) == [trashed]


def test_one_locked_object_does_not_hold_up_the_sweep(api, project):
    locked, _free = in_trash(api, project, data="one", days=40), in_trash(api, project, data="two", days=31)
    delete = store().client.delete_object

    def refuse_one(**target):
        if locked in target["Key"]:
            raise ClientError({"Error": {"Code": "AccessDenied"}}, "DeleteObject")
        return delete(**target)

    with mock.patch.object(store().client, "delete_object", refuse_one):
        assert "retry" in ok(purge(api, locked), 500)["detail"]
        api.trashed()
        wait_for_sweeps()
        assert ids(api.trashed()) == [locked]


def test_a_range_past_the_end_counts_as_a_lost_file(api, project):
    key = put(row(with_text(api, project)).text_key, b"x")

    with pytest.raises(FileNotFoundError):
        next(store().read(key, 10, 5))
