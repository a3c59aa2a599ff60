"""Reads what the browsable API's forms send."""

import json
from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from core.errors import Malformed


def is_sent_as_json(field: Any) -> bool:
    """In the browsable API's forms, such a field is a text box that holds JSON."""
    return isinstance(field, serializers.Serializer | serializers.JSONField)


def from_browsable_form(form: QueryDict, shape: type[serializers.Serializer[Any]]) -> QueryDict:
    """A form cannot leave a field out or nest one, so blank stands for absent, and JSON for the nested fields."""
    body = QueryDict(mutable=True)
    for name, values in form.lists():  # QueryDict.copy would copy the uploaded files too.
        body.setlist(name, values)
    for name, field in shape().fields.items():
        if body.get(name) == "" and not field.required:
            del body[name]
        elif isinstance(field, serializers.Serializer) and name in body:
            try:
                nested = json.loads(str(body[name]))
                json.dumps(nested, ensure_ascii=False).encode()  # This raises for a lone surrogate.
            except (ValueError, RecursionError):
                nested = None
            if not isinstance(nested, dict):
                raise Malformed({name: ["Expected a JSON object."]}, part="body", sent=form)
            for key, value in nested.items():
                body.setlist(f"{name}.{key}", value if isinstance(value, list) else [value])
    return body
