from typing import Any

from django import template

from documents import paths
from documents.word_template import candidates, template_of
from projects.models import Project

register = template.Library()


@register.simple_tag
def word_templates(project: Project) -> dict[str, Any]:
    rows = candidates(project.pk).values_list("pk", "folder", "name") if project.can_edit else []
    return {"chosen": template_of(project.pk), "choices": [(pk, paths.join(folder, name)) for pk, folder, name in rows]}
