"""The browsable API: forms that can be sent as they stand, and links to what lies beneath a page."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.template.loader import render_to_string
from django.urls import get_resolver
from rest_framework import renderers, serializers

from core.api_forms import is_list_of_objects, is_sent_as_json

LINKED_ROWS = 20
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


def widget_for(field: Any) -> forms.Widget:
    if is_sent_as_json(field) or field.style.get("base_template") == "textarea.html":
        return forms.Textarea({"rows": 4})
    if isinstance(field, serializers.FileField):
        return forms.FileInput()
    if isinstance(field, serializers.ListField) and isinstance(field.child, serializers.FileField):
        return SeveralFiles()
    if choices := field.style.get("choices"):
        return forms.SelectMultiple({"size": len(choices)}, [(choice, choice) for choice in choices])
    if isinstance(field, serializers.ChoiceField | serializers.BooleanField):
        values = [*([] if field.required else [""]), *getattr(field, "choices", ["true", "false"])]
        return forms.Select(choices=[(value, value) for value in values])
    return forms.TextInput()


def examples_of(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return a value for each field that is required or has an example."""
    return {
        name: examples_of(field.fields)
        if isinstance(field, serializers.Serializer) and not field.initial
        else [examples_of(field.child.fields)]
        if is_list_of_objects(field) and not field.initial
        else field.initial
        for name, field in fields.items()
        if field.required or field.initial
    }


def html_form(fields: Mapping[str, Any], refused: QueryDict | None) -> forms.Form:
    form, examples = forms.Form(refused, auto_id="post_%s"), examples_of(fields)
    for name, field in fields.items():
        example = json.dumps(examples[name]) if name in examples and is_sent_as_json(field) else examples.get(name)
        widget = widget_for(field)
        widget.attrs["class"] = "form-control"
        hint = field.help_text or ("JSON" if is_sent_as_json(field) else "")
        form.fields[name] = forms.Field(label=name, required=False, widget=widget, initial=example, help_text=hint)
    return form


def refused_form(view: Any, request: Any) -> QueryDict | None:
    """Return what was typed into this page's HTML form, if the API has just rejected it."""
    if request.method != "POST" or request.auth or view.response.status_code < 400:
        return None
    sent: QueryDict = request.POST  # The CSRF check has already parsed it.
    return sent if "_blank_means_absent" in sent else None


def rows_in(data: Any) -> list[Mapping[str, Any]]:
    lists = [data] if isinstance(data, list) else [value for value in (data or {}).values() if isinstance(value, list)]
    return [row for rows in lists for row in rows[:LINKED_ROWS] if isinstance(row, Mapping)]


def links_beneath(path: str, ids: Mapping[str, str], data: Any) -> Iterator[str]:
    """Yield the routes under `path` that need no further id, and those that need only the id of a row on this page."""
    path = "/api/threads" if path == "/api/threads/search" else path.rstrip("/")
    for route in get_resolver("deerflow_site.api_urls").url_patterns:
        address = PARAMETER.sub(lambda found: ids.get(found[1], found[0]), f"/api/{route.pattern}")
        wanted = PARAMETER.findall(address)
        if not address.startswith(f"{path}/"):
            continue
        if not wanted:
            yield address
        elif len(wanted) == 1 and address.startswith(f"{path}/<"):
            row_ids = (row.get("id") or row.get(wanted[0]) for row in rows_in(data))
            yield from (PARAMETER.sub(str(row_id), address) for row_id in row_ids if row_id)


class BrowsableRenderer(renderers.BrowsableAPIRenderer):
    template = "api.html"

    def input_fields(self, view: Any, method: str) -> Mapping[str, Any]:
        action = getattr(view, "action_map", {}).get(method.lower())
        return view.inputs[action]().fields if action in getattr(view, "inputs", {}) else {}

    def get_rendered_html_form(self, data: Any, view: Any, method: str, request: Any) -> Any:
        if method != "POST":
            return super().get_rendered_html_form(data, view, method, request)
        if not self.show_form_for_method(view, method, request, None):
            return None
        form = html_form(self.input_fields(view, method), refused_form(view, request))
        return render_to_string("_api_form.html", {"form": form})

    def get_raw_data_form(self, data: Any, view: Any, method: str, request: Any) -> Any:
        form = super().get_raw_data_form(data, view, method, request)
        fields = self.input_fields(view, method)
        if form is None or any(isinstance(widget_for(field), forms.FileInput) for field in fields.values()):
            return None
        current_values = {name: data[name] for name in fields if isinstance(data, Mapping) and name in data}
        content = current_values if method == "PATCH" else examples_of(fields)
        form.fields["_content"].initial = json.dumps(content, indent=4, ensure_ascii=False)
        return form

    def get_context(self, data: Any, accepted_media_type: Any, renderer_context: Any) -> dict[str, Any]:
        request = renderer_context["request"]
        links = sorted(set(links_beneath(request.path, request.resolver_match.captured_kwargs, data)))
        return {**super().get_context(data, accepted_media_type, renderer_context), "links": links}
