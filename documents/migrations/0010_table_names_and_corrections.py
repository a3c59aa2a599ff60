from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("documents", "0009_sync_origin_and_storage_tally")]

    operations = [
        migrations.AddField(model_name="document", name="table_names", field=models.JSONField(default=dict)),
        migrations.AddField(model_name="document", name="table_corrections", field=models.JSONField(default=dict)),
        migrations.AlterField(
            model_name="document",
            name="table_state",
            field=models.CharField(
                choices=[("asked", "On Request"), ("due", "Due"), ("built", "Built")], max_length=8, null=True
            ),
        ),
    ]
