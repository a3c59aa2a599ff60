"""What every app's API shares: strict input fields, and a viewset that acts for the request's user."""

import math
from collections.abc import Collection, Mapping
from typing import Any, cast

from django.http import QueryDict
from drf_spectacular.utils import extend_schema_field, inline_serializer
from rest_framework import serializers, viewsets
from rest_framework.exceptions import PermissionDenied
from rest_framework.fields import SkipField, empty
from rest_framework.renderers import BrowsableAPIRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from core.api_forms import from_browsable_form
from core.errors import Malformed
from core.users import AuthUser

MAX_OFFSET = 2**31 - 1
MAX_OBJECT_DEPTH = 32
MAX_OBJECT_CHARS = 64 * 1024


class Input(serializers.Serializer[Any]):
    """A request's body, query or path."""


class OmitsEmptyFields(serializers.Serializer[Any]):
    """A reply that leaves out its optional fields while they are empty."""

    def to_representation(self, instance: Any) -> dict[str, Any]:
        values = super().to_representation(instance)
        return {name: value for name, value in values.items() if value or self.fields[name].required}


class OptionalMethodField(serializers.SerializerMethodField):
    """A reply leaves it out while its method returns None."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.read_only = False  # The schema calls every read-only field required.
        self.required = False

    def get_attribute(self, instance: Any) -> Any:
        if (value := super().to_representation(instance)) is None:
            raise SkipField
        return value

    def to_representation(self, value: Any) -> Any:
        return value


class Text(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class FileName(Text):
    """Passed on as sent, because the documents app judges names and folders, and answers 400."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **kwargs)
        self.validators = []


class StrictBoolean(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        # The browsable API's forms can only send text.
        if not isinstance(data, bool) and not hasattr(self.root.initial_data, "getlist"):
            self.fail("invalid", input=data)
        return super().to_internal_value(data)


def is_storable(value: Any, depth: int = 0) -> bool:
    """Whether a database can store this JSON value: it has no NUL, lone surrogate, NaN or deep nesting."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return depth < MAX_OBJECT_DEPTH and all(is_storable(item, depth + 1) for item in value)
    if isinstance(value, str):
        return "\0" not in value and value.encode(errors="replace").decode() == value
    return not isinstance(value, float) or math.isfinite(value)


@extend_schema_field({"type": "object", "additionalProperties": True})
class FreeObject(serializers.JSONField):
    def get_value(self, dictionary: Any) -> Any:
        left_blank_in_form = hasattr(dictionary, "getlist") and not dictionary.get(self.field_name)
        return empty if left_blank_in_form else super().get_value(dictionary)

    def to_internal_value(self, data: Any) -> Any:
        value = super().to_internal_value(data)
        if not isinstance(value, dict):
            raise serializers.ValidationError("Expected an object.")
        if not is_storable(value) or len(str(value)) > MAX_OBJECT_CHARS:
            raise serializers.ValidationError(
                f"The limits are {MAX_OBJECT_DEPTH} levels and {MAX_OBJECT_CHARS} characters of valid text without NUL."
            )
        return value


def offset_field() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=MAX_OFFSET, default=0)


def limit_field(default: int, maximum: int) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=maximum, default=default)


class Paging(Input):
    limit = limit_field(100, 1000)
    offset = offset_field()


def shape(name: str, /, **fields: Any) -> Any:
    """Describe a response for the OpenAPI schema."""
    return inline_serializer(name, fields)


def page_shape(name: str, /, **rows: Any) -> Any:
    numbers = {key: serializers.IntegerField() for key in ("total", "limit", "offset")}
    return shape(name, **rows, **numbers)


def validated(shape: type[Input], sent: Any, part: str) -> dict[str, Any]:
    serializer = shape(data=sent)
    if not serializer.is_valid():
        raise Malformed(serializer.errors, part=part, sent=sent)
    return dict(serializer.validated_data)


def without_fields(reply: Any, names: Collection[str], *, sent: Any) -> Any:
    """Drop the fields with these names, at any depth, except where `sent` holds the same value in the same place."""
    if isinstance(reply, list):
        return [without_fields(item, names, sent=None) for item in reply]
    if not isinstance(reply, dict):
        return reply
    sent = sent if isinstance(sent, dict) else {}
    return {
        name: value if name in names else without_fields(value, names, sent=sent.get(name))
        for name, value in reply.items()
        if name not in names or (name in sent and sent[name] == value)
    }


class ScopedViewSet(viewsets.ViewSet):
    not_found = "Not found"
    token_scopes: dict[str, list[str]] = {}
    inputs: dict[str, type[Input]] = {}
    # A token without `read_scope` may write, but a reply shows it these fields only as its own request sent them.
    read_scope = ""
    private_fields: Collection[str] = ()
    sent: Mapping[str, Any] = {}

    @property
    def user(self) -> AuthUser:
        return cast(AuthUser, self.request.user)

    def get_serializer(self, *args: Any, **kwargs: Any) -> Input:
        """Return the serializer of the action's body. The OpenAPI schema describes the request from it."""
        kwargs.pop("instance", None)
        return self.inputs.get(self.action, Input)(*args, **kwargs)

    def body(self) -> dict[str, Any]:
        shape, sent = self.inputs[self.action], self.request.data
        if isinstance(sent, QueryDict) and "_blank_means_absent" in sent:
            sent = from_browsable_form(sent, shape)
        self.sent = validated(shape, sent, "body")
        return dict(self.sent)

    @property
    def is_browsed(self) -> bool:
        """Whether a person is using the browsable API. Programs send a token, whatever they put in Accept."""
        return isinstance(self.request.accepted_renderer, BrowsableAPIRenderer) and self.request.auth is None

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        if request.method == "GET" and self.is_browsed:
            return Response({"detail": "This route has nothing to show. Use the form or the button on this page."})
        return super().http_method_not_allowed(request, *args, **kwargs)

    def has_scope(self, scope: str) -> bool:
        """A browser login has every scope."""
        return scope in getattr(self.request.auth, "scopes", [scope])

    def require_scope(self, scope: str) -> None:
        """Raise 403 unless the token has this scope."""
        if not self.has_scope(scope):
            raise PermissionDenied(f"Permission denied: {scope}")

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        is_reply_to_a_write = request.method != "GET" and isinstance(response, Response) and response.status_code == 200
        if is_reply_to_a_write and self.private_fields and not self.has_scope(self.read_scope):
            response.data = without_fields(response.data, self.private_fields, sent=self.sent)
        return super().finalize_response(request, response, *args, **kwargs)

    def query(self, shape: type[Input]) -> dict[str, Any]:
        return validated(shape, self.request.query_params.dict(), "query")
