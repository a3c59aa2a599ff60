from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("conversations", "0012_record_last_models")]

    operations = [
        migrations.AddField(model_name="threadfile", name="table_names", field=models.JSONField(default=dict)),
        migrations.AddField(model_name="threadfile", name="table_corrections", field=models.JSONField(default=dict)),
        migrations.AlterField(
            model_name="threadfile",
            name="table_state",
            field=models.CharField(
                choices=[("asked", "On Request"), ("due", "Due"), ("built", "Built")], max_length=8, null=True
            ),
        ),
    ]
