from django.db import models

DEFAULT_CONTEXT_TOKENS = 32_768


class ModelSettings(models.Model):
    """The one connection that the settings page edits."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    base_url = models.CharField(max_length=500, blank=True)
    name = models.CharField(max_length=200, blank=True)
    api_key = models.TextField(blank=True)
    context_tokens = models.PositiveIntegerField(default=DEFAULT_CONTEXT_TOKENS)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_model_connection")]

    def __str__(self) -> str:
        return self.name
