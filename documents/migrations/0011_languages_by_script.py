"""A document in a script such as Chinese was recorded as English. Its stems stay the same, so it needs no new index."""

from django.apps.registry import Apps
from django.db import migrations

from documents.search.languages import language_by_script


def record_languages(apps: Apps, schema_editor: object) -> None:
    english = apps.get_model("documents", "Document").objects.filter(index_language="english")
    openings = apps.get_model("documents", "Passage").objects.filter(file_id__in=english.values("pk"), number=0)
    found = {pk: language_by_script(text) for pk, text in openings.values_list("file_id", "text").iterator()}
    for pk, language in found.items():
        if language:
            english.filter(pk=pk).update(index_language=language)


class Migration(migrations.Migration):
    dependencies = [("documents", "0010_table_names_and_corrections")]

    operations = [migrations.RunPython(record_languages, migrations.RunPython.noop)]
