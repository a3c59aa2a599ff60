import base64
import hashlib
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.parsers import ResponseParserError
from storages.backends.s3 import S3Storage
from urllib3.exceptions import HTTPError

from documents.storage import CHUNK_BYTES, StorageUnavailable, StoredObject
from documents.storage.staging import scratch_file

PARALLEL_SIZE_CHECKS = 16


@contextmanager
def as_os_errors() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code")
        # InvalidRange: the object is shorter than its row says.
        if code in {"404", "NoSuchKey", "InvalidRange"}:
            raise FileNotFoundError(str(error)) from error
        # Do not report one undeletable object as an outage, which would stop the purge of all the others.
        if code == "AccessDenied" and error.operation_name == "DeleteObject":
            raise PermissionError(str(error)) from error
        raise StorageUnavailable(str(error)) from error
    except (BotoCoreError, ResponseParserError, HTTPError) as error:
        raise StorageUnavailable(str(error)) from error


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        retries = {"mode": "standard", "total_max_attempts": 2}
        config = Config(
            connect_timeout=5,
            read_timeout=20,
            retries=retries,
            max_pool_connections=64,
            # Some S3-compatible stores refuse boto3's checksum trailers. `place` sends the older Content-MD5 instead.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
            # The signature covers that header. Over plain HTTP, boto3 would hash the body again as it sends it.
            s3={"payload_signing_enabled": False},
        )
        super().__init__(client_config=config, **options)
        self._client: Any = None
        self._client_lock = threading.Lock()

    @property
    def client(self) -> Any:
        # S3Storage builds a client for each thread, and under ASGI each request is a new thread.
        with self._client_lock:
            self._client = self._client or self.connection.meta.client
        return self._client

    def _full(self, key: str) -> str:
        return f"{self.location}/{key}" if self.location else key

    def _at(self, key: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": self._full(key)}

    def checksum(self, source: Path) -> str:
        with source.open("rb") as body:
            digest = hashlib.file_digest(body, lambda: hashlib.md5(usedforsecurity=False)).digest()
        return base64.b64encode(digest).decode()

    def place(self, source: Path, key: str, checksum: str | None = None) -> None:
        with as_os_errors(), source.open("rb") as body:
            self.client.put_object(Body=body, ContentMD5=checksum or self.checksum(source), **self._at(key))

    def move(self, key: str, new_key: str) -> None:
        with as_os_errors():
            # Some stores would otherwise copy the time of the last change too.
            self.client.copy_object(CopySource=self._at(key), MetadataDirective="REPLACE", **self._at(new_key))
        self.delete(key)

    def sizes(self, keys: Sequence[str]) -> list[int | None]:
        with ThreadPoolExecutor(PARALLEL_SIZE_CHECKS) as pool:
            sizes = list(pool.map(self._size, keys))
        if None in sizes:
            # HEAD answers alike for a missing object and a missing bucket. A listing fails only for the second.
            next(self.walk(keys[sizes.index(None)]), None)
        return sizes

    def _size(self, key: str) -> int | None:
        try:
            with as_os_errors():
                return int(self.client.head_object(**self._at(key))["ContentLength"])
        except FileNotFoundError:
            return None

    def read(self, key: str, start: int, length: int) -> Generator[bytes, None, None]:
        if length > 0:
            with as_os_errors():
                found = self.client.get_object(Range=f"bytes={start}-{start + length - 1}", **self._at(key))
                with closing(found["Body"]) as body:
                    yield from body.iter_chunks(CHUNK_BYTES)

    @contextmanager
    def local_copy(self, key: str) -> Iterator[Path]:
        with scratch_file() as path:
            with (
                as_os_errors(),
                closing(self.client.get_object(**self._at(key))["Body"]) as body,
                path.open("wb") as copy,
            ):
                copy.writelines(body.iter_chunks(CHUNK_BYTES))
            yield path

    def delete_tree(self, prefix: str) -> None:
        for entry in list(self.walk(prefix)):
            self.delete(entry.key)

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), as_os_errors():
            self.client.delete_object(**self._at(name))

    def walk(self, prefix: str) -> Iterator[StoredObject]:
        full = self._full(prefix) + "/"
        with as_os_errors():
            for page in self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket_name, Prefix=full):
                for found in page.get("Contents", []):
                    yield StoredObject(
                        f"{prefix}/{found['Key'].removeprefix(full)}", found["LastModified"], found["Size"]
                    )
