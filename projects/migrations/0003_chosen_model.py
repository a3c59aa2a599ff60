from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0002_labels"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="model",
            field=models.CharField(blank=True, max_length=32),
        ),
    ]
