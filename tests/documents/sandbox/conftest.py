from tests.documents.readers.conftest import read, refusal  # noqa: F401
