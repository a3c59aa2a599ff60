from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0003_readings"),
    ]

    operations = [
        migrations.AddField(
            model_name="thread",
            name="model",
            field=models.CharField(blank=True, max_length=32),
        ),
    ]
