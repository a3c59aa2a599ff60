from functools import partial

import pytest

from documents.readers.results import Refusal
from tests.documents.readers import converting


@pytest.fixture
def read(tmp_path):
    return partial(converting.read, tmp_path)


@pytest.fixture
def refusal(read, tmp_path):
    def cause(name, data):
        with pytest.raises(Refusal) as caught:
            read(name, data)
        assert not (tmp_path / "target").exists()
        return caught.value.cause

    return cause
