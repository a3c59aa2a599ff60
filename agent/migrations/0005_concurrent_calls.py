from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0004_removed_models"),
    ]

    operations = [
        migrations.AddField(
            model_name="connection",
            name="concurrent_calls",
            field=models.PositiveSmallIntegerField(null=True),
        ),
    ]
