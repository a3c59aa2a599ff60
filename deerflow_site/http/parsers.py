import json
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.http import multipartparser
from rest_framework import exceptions, negotiation, parsers, renderers
from rest_framework.request import Request

from core.errors import BadInput

# At Django's 1,024 bytes, one overlong file name fails a whole upload before it can be skipped by name.
multipartparser.MAX_TOTAL_HEADER_SIZE = 32 * 1024  # type: ignore[attr-defined]


class BoundedJSONParser(parsers.JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            body = super().parse(stream, media_type, parser_context)
            json.dumps(body, ensure_ascii=False).encode()
        except RecursionError:
            raise exceptions.ParseError("The JSON body is nested too deeply.") from None
        except UnicodeEncodeError:
            raise exceptions.ParseError("The JSON body holds half of a surrogate pair, which is not text.") from None
        return body


class FormOrJSONParser(parsers.FormParser):
    """`curl -d` labels any body as a form. Parsed as one, a JSON body would silently lose all its fields."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read()
        parse = BoundedJSONParser().parse if body.lstrip().startswith(b"{") else super().parse
        return parse(BytesIO(body), media_type, parser_context)


class SentFile(UploadedFile[bytes]):
    name: str = ""  # This overrides Django's property, which shortens the name.


class NameKeepingParser(multipartparser.MultiPartParser):
    """Django shortens file names and drops characters from them. Keep them as sent, for documents.names."""

    sent_names: list[str]

    def sanitize_file_name(self, file_name: str) -> str:
        # Browsers send a quotation mark as %22.
        self.sent_names.append((file_name.rpartition("/")[2] or file_name).replace("%22", '"'))
        return str(len(self.sent_names) - 1)

    def parse(self) -> Any:
        self.sent_names = []
        data, files = super().parse()
        if sum(len(uploads) for _field, uploads in files.lists()) < len(self.sent_names):
            raise multipartparser.MultiPartParserError("It ends in the middle of a file.")
        for _field, uploads in files.lists():
            uploads[:] = [
                SentFile(upload.file, self.sent_names[int(str(upload.name))], size=upload.size) for upload in uploads
            ]
        return data, files


class ExactNameMultiPartParser(parsers.MultiPartParser):
    def parse(self, stream: Any, media_type: str | None = None, parser_context: Mapping[str, Any] | None = None) -> Any:
        request = (parser_context or {})["request"]
        try:
            return parsers.DataAndFiles(*NameKeepingParser(request.META, stream, request.upload_handlers).parse())
        except multipartparser.MultiPartParserError as error:
            raise BadInput(f"The upload is malformed, or its file name is far too long. {error}") from error


class JSONUnlessBrowsing(negotiation.DefaultContentNegotiation):
    """Streams and downloads are asked for by their own types; errors on those routes are still JSON."""

    def select_renderer(
        self, request: Request, renderers: Iterable[renderers.BaseRenderer], format_suffix: str | None = None
    ) -> tuple[renderers.BaseRenderer, str]:
        offered = list(renderers)
        try:
            return super().select_renderer(request, offered, format_suffix)
        except exceptions.NotAcceptable:
            return offered[0], offered[0].media_type
