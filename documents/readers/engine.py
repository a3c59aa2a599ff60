"""Sets up markitdown, which hands each file to the converter that accepts its type."""

import io

from markitdown import MarkItDown, StreamInfo
from markitdown.converters import RssConverter

from documents.filetypes import HEAD_BYTES, media_type_of

from . import converters
from .base import InputFile, Reading, parsing
from .converters import Result, Unreadable


def convert(source: InputFile) -> Result:
    info = StreamInfo(mimetype=media_type_of(source.name, source.data[:HEAD_BYTES]), filename=source.name)
    with parsing():
        try:
            result = markitdown.convert_stream(
                io.BytesIO(source.data), stream_info=info, scanned=source.scanned, encoding=source.encoding
            )
        except Unreadable as failure:
            raise failure.__cause__ or failure from None
    return result if isinstance(result, Result) else Result(Reading([result.markdown]))


def read_attachment(source: InputFile) -> Reading:
    result = convert(source)
    return Reading([result.markdown], encoding=result.encoding, unscanned=result.unscanned)


# We use only two built-in converters: the one for feeds, and the one for HTML inside ours. docs/files.md says what
# each of the others would get wrong. A converter that is registered later is asked first.
markitdown = MarkItDown(enable_builtins=False)
markitdown.register_converter(RssConverter())  # type: ignore[no-untyped-call]
for kind in converters.MODULES:
    markitdown.register_converter(converters.Converter(kind))
markitdown.register_converter(converters.MailConverter(read_attachment))
