from django.apps.registry import Apps
from django.db import migrations, models


def mark_tabular_files(apps: Apps, schema_editor: object) -> None:
    files = apps.get_model("conversations", "ThreadFile").objects
    files.filter(name__iregex=r"\.(xls[xmb]?|xltx|ods|[ctp]sv|tab|txt|dat)$").update(table_state="due")


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0004_chosen_model"),
    ]

    operations = [
        migrations.AddField(
            model_name="threadfile",
            name="table_cause",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="threadfile",
            name="table_state",
            field=models.CharField(choices=[("due", "Due"), ("built", "Built")], max_length=8, null=True),
        ),
        migrations.AddField(
            model_name="threadfile",
            name="tables",
            field=models.JSONField(default=list),
        ),
        migrations.RunPython(mark_tabular_files, migrations.RunPython.noop),
    ]
