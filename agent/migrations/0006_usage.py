import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0005_concurrent_calls"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Usage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(verbose_name="day")),
                ("host", models.TextField(verbose_name="server")),
                ("model_name", models.TextField(verbose_name="model")),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("chat", "Chats"),
                            ("review", "Reviews"),
                            ("summary", "Summaries"),
                            ("memory", "Memory"),
                            ("test", "Connection tests"),
                        ],
                        max_length=16,
                        verbose_name="purpose",
                    ),
                ),
                ("calls", models.PositiveBigIntegerField(default=0, verbose_name="model calls")),
                ("input_tokens", models.PositiveBigIntegerField(default=0, verbose_name="input tokens")),
                ("cached_tokens", models.PositiveBigIntegerField(default=0, verbose_name="of which cached")),
                ("output_tokens", models.PositiveBigIntegerField(default=0, verbose_name="output tokens")),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
            ],
            options={
                "verbose_name": "usage",
                "verbose_name_plural": "usage",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("day", "user", "host", "model_name", "purpose"), name="one_tally_a_day"
                    )
                ],
            },
        ),
    ]
