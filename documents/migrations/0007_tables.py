from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def mark_tabular_files(apps: Apps, schema_editor: object) -> None:
    files = apps.get_model("documents", "Document").objects
    files.filter(name__iregex=r"\.(xls[xmb]?|xltx|ods|[ctp]sv|tab|txt|dat)$").update(table_state="due")


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0006_readings"),
        ("projects", "0003_chosen_model"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="table_cause",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="document",
            name="table_state",
            field=models.CharField(choices=[("due", "Due"), ("built", "Built")], max_length=8, null=True),
        ),
        migrations.AddField(
            model_name="document",
            name="tables",
            field=models.JSONField(default=list),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("table_state__isnull", False)), fields=["project", "trashed_at"], name="with_tables"
            ),
        ),
        migrations.RunPython(mark_tabular_files, migrations.RunPython.noop),
    ]
