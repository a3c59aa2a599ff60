import http.client
import json
import os
from contextlib import closing

import pytest
from django.conf import settings

from tests.client import Api, ok

LARGE = settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1
ROUTES = ["/api/projects/import", "/api/projects/any/documents", "/api/threads/any/uploads"]


def answer_before_the_body_ends(site, path, headers, start=b""):
    with closing(http.client.HTTPConnection(site.removeprefix("http://"), timeout=20)) as client:
        client.putrequest("POST", path)
        for name, value in ({"Content-Type": "multipart/form-data; boundary=b"} | headers).items():
            client.putheader(name, value)
        client.endheaders(start)
        response = client.getresponse()
        return response.status, json.load(response)["detail"]


@pytest.mark.parametrize("path", ROUTES)
def test_a_large_upload_without_a_login_is_refused_unread(site, api, path):
    for credentials in [{}, {"Cookie": "sessionid=expiredexpired"}, {"Authorization": "Bearer dfp_revoked"}]:
        with Api(site) as anonymous:
            as_if_small = ok(anonymous.post(path, headers=credentials), 401)["detail"]
        assert answer_before_the_body_ends(site, path, credentials | {"Content-Length": LARGE}) == (401, as_if_small)


def test_so_is_one_that_does_not_state_its_size(site, installation):
    chunk = b"%x\r\n%s\r\n" % (LARGE, bytes(LARGE))
    assert answer_before_the_body_ends(site, ROUTES[0], {"Transfer-Encoding": "chunked"}, chunk)[0] == 401


def test_a_token_or_a_login_lets_it_in(site, api, pages, project):
    ok(api.send_file(project, "a.bin", os.urandom(LARGE)), 201)
    with Api(site) as browser:
        browser.cookies = {"sessionid": pages.cookies["sessionid"].value, "csrftoken": "c" * 32}
        browser.headers["X-CSRFToken"] = "c" * 32
        ok(browser.send_file(project, "b.bin", os.urandom(LARGE)), 201)


def test_an_import_has_a_cap_of_its_own(site, api, configure):
    configure(uploads={"max_import_size": 200 * 2**20})
    headers = {"Authorization": f"Bearer {api.token}", "Content-Length": 201 * 2**20}
    assert answer_before_the_body_ends(site, ROUTES[0], headers) == (413, "Too large: the limit is 200.0\xa0MB.")
