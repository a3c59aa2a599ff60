from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations
from django.db.models import F, OuterRef, Subquery


def record_last_models(apps: Apps, _schema_editor: object) -> None:
    """Each chat that has begun stays with the model that would have answered it before the upgrade."""
    saved = apps.get_model("agent", "SavedModel").objects.order_by("-is_default", "created_at", "id")
    default = "main" if settings.CONFIG.model.name else saved.values_list("pk", flat=True).first() or ""
    begun = apps.get_model("conversations", "Thread").objects.filter(last_seq__gt=0)
    of_project = apps.get_model("projects", "Project").objects.filter(pk=OuterRef("project_id")).values("model")
    begun.update(last_model=F("model"))
    begun.filter(last_model="", project__isnull=False).update(last_model=Subquery(of_project))
    begun.filter(last_model="").update(last_model=default)


class Migration(migrations.Migration):
    dependencies = [("conversations", "0011_last_model"), ("agent", "0004_removed_models")]

    operations = [migrations.RunPython(record_last_models, migrations.RunPython.noop, elidable=True)]
