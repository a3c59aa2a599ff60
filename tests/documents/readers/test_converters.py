"""Our converters are ordinary ones: they work in a markitdown that knows nothing of us."""

import io

import pytest
from markitdown import MarkItDown, StreamInfo

from documents.filetypes import Kind
from documents.readers import converters
from documents.readers.base import Reading
from documents.readers.results import Cause
from tests import samples


@pytest.fixture(scope="module")
def stock():
    markitdown = MarkItDown()
    for kind in (Kind.PDF, Kind.OFFICE, Kind.NOTEBOOK):
        markitdown.register_converter(converters.Converter(kind))
    return markitdown


@pytest.mark.parametrize("known", [None, StreamInfo(extension=".pdf"), StreamInfo(mimetype="application/pdf")])
def test_a_real_type_gives_a_real_result(stock, known):
    result = stock.convert_stream(io.BytesIO(samples.pdf(["Oars", "Sails"])), stream_info=known)
    assert result.markdown == "[Page 1]\nOars\n\n[Page 2]\nSails\n\n"
    assert result.pages == [0, result.markdown.index("[Page 2]")]


def test_a_damaged_file_is_not_passed_on_to_be_served_as_text(stock):
    cut_short = b'{"cells": [' + b'{"cell_type": "markdown", "source": "Notes on the tides"},\n' * 20
    with pytest.raises(converters.Unreadable) as caught:
        stock.convert_stream(io.BytesIO(cut_short), stream_info=StreamInfo(extension=".ipynb"))
    assert caught.value.__cause__.cause is Cause.DAMAGED


def test_markitdowns_tidying_moves_no_page():
    class Untidy(converters.Converter):
        def read(self, source):
            return Reading(["a  \r\n \n\n\t\nb\u3000\n", "", "c"], "Page")

    markitdown = MarkItDown(enable_builtins=False)
    markitdown.register_converter(Untidy(Kind.PDF))
    result = markitdown.convert_stream(io.BytesIO(b"%PDF-"), stream_info=StreamInfo(extension=".pdf"))
    assert [result.markdown[start:][:8] for start in result.pages] == ["[Page 1]", "[Page 2]", "[Page 3]"]
