"""Reads what the browsable API's forms send."""

import json
from contextlib import suppress
from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from core.errors import Malformed


def is_list_of_objects(field: Any) -> bool:
    return isinstance(field, serializers.ListField) and isinstance(field.child, serializers.Serializer)


def is_sent_as_json(field: Any) -> bool:
    """In the browsable API's forms, such a field is a text box that holds JSON."""
    return isinstance(field, serializers.Serializer | serializers.JSONField) or is_list_of_objects(field)


def json_in(form: QueryDict, name: str, kind: type) -> Any:
    with suppress(ValueError, RecursionError):
        nested = json.loads(str(form[name]))
        json.dumps(nested, ensure_ascii=False).encode()  # This raises for a lone surrogate.
        if isinstance(nested, kind):
            return nested
    raise Malformed({name: [f"Expected a JSON {'list' if kind is list else 'object'}."]}, part="body", sent=form)


def from_browsable_form(form: QueryDict, shape: type[serializers.Serializer[Any]]) -> QueryDict:
    """A form cannot leave a field out or nest one, so blank stands for absent, and JSON for the nested fields."""
    body = QueryDict(mutable=True)
    for name, values in form.lists():  # QueryDict.copy would copy the uploaded files too.
        body.setlist(name, values)
    for name, field in shape().fields.items():
        if body.get(name) == "" and not field.required:
            del body[name]
        elif isinstance(field, serializers.Serializer) and name in body:
            for key, value in json_in(form, name, dict).items():
                body.setlist(f"{name}.{key}", value if isinstance(value, list) else [value])
        elif is_list_of_objects(field) and name in body:
            body.setlist(name, json_in(form, name, list))
    return body
