import pytest

from documents.storage.s3 import BucketStorage


class Unsent(Exception):
    pass


@pytest.mark.parametrize("scheme", ["https", "http"])
def test_an_upload_has_a_plain_body_and_no_hash_but_its_md5(tmp_path, scheme):
    # boto3 uses trailers only over HTTPS, so the suite's own S3 server would never meet one.
    storage = BucketStorage(bucket_name="tests", endpoint_url=f"{scheme}://127.0.0.1", access_key="a", secret_key="b")

    def hold_back(request, **_):
        raise Unsent({name.lower(): value for name, value in request.headers.items()}, request.body.read())

    storage.client.meta.events.register("before-send", hold_back)
    (source := tmp_path / "source").write_bytes(b"abc")
    with pytest.raises(Unsent) as caught:
        storage.place(source, "key")

    headers, body = caught.value.args
    assert (body, headers["content-md5"]) == (b"abc", b"kAFQmDzST7DWlj99KOF/cg==")
    assert not [name for name in headers if "checksum" in name or "trailer" in name]
    assert headers["x-amz-content-sha256"] == b"UNSIGNED-PAYLOAD"
