from typing import Any

from django.db import migrations, models


def keep_the_responses_api(apps: Any, schema_editor: object) -> None:
    apps.get_model("agent", "SavedModel").objects.filter(responses_api=True).update(wire="responses")


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0006_usage"),
    ]

    operations = [
        migrations.AddField(
            model_name="savedmodel",
            name="wire",
            field=models.CharField(
                blank=True,
                choices=[
                    ("", "Automatic"),
                    ("responses", "OpenAI's Responses API"),
                    ("messages", "Anthropic's Messages API"),
                ],
                max_length=16,
            ),
        ),
        migrations.RunPython(keep_the_responses_api, migrations.RunPython.noop),
        migrations.RemoveField(model_name="savedmodel", name="responses_api"),
    ]
