from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import Input, ScopedViewSet, Text
from documents.word_template import choose_template, template_of
from projects.access import Access, get_project


class WordTemplate(Input):
    document_id = Text(max_length=32, allow_null=True, help_text="A .docx or .dotx on the shelf, or null for none.")


class WordTemplateViewSet(ScopedViewSet):
    not_found = "Project or document not found"
    inputs = {"update": WordTemplate}
    token_scopes = {"retrieve": ["projects:read"], "update": ["projects:write"]}

    @extend_schema(responses=WordTemplate)
    def retrieve(self, request: Request, project_id: str) -> Response:
        """The document whose styles, header and footer the project's Word files get."""
        template = template_of(get_project(self.user, project_id, Access.READ).pk)
        return Response({"document_id": template.pk if template else None})

    @extend_schema(responses=WordTemplate)
    def update(self, request: Request, project_id: str) -> Response:
        body = self.body()
        choose_template(self.user, project_id, body["document_id"])
        return Response(body)
