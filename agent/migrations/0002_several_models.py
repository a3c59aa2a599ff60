import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Connection",
            fields=[
                ("id", models.CharField(editable=False, max_length=32, primary_key=True, serialize=False)),
                ("base_url", models.CharField(max_length=500)),
                ("api_key", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="SavedModel",
            fields=[
                ("id", models.CharField(editable=False, max_length=32, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=200)),
                ("label", models.CharField(blank=True, max_length=200)),
                ("context_tokens", models.PositiveIntegerField(default=32768)),
                ("tools", models.BooleanField(default=True)),
                ("vision", models.BooleanField(default=False)),
                ("search_first", models.BooleanField(default=False)),
                ("responses_api", models.BooleanField(default=False)),
                ("tested", models.CharField(blank=True, max_length=64)),
                ("is_default", models.BooleanField(default=False)),
                ("is_for_background", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "connection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="models", to="agent.connection"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "id"],
            },
        ),
    ]
