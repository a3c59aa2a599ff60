from django.conf import settings
from django.db import models
from django.utils import timezone


class UnfinishedImport(models.Model):
    """What an import may have stored so far. Nobody sees any of it until the project's own row is saved."""

    project_id = models.CharField(primary_key=True, max_length=32)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    thread_ids = models.JSONField()
    namespaces = models.JSONField()

    def __str__(self) -> str:
        return self.project_id


class ImportProgress(models.Model):
    """The heartbeat has its own table, so that updating it does not rewrite the long lists of UnfinishedImport."""

    of = models.OneToOneField(UnfinishedImport, models.CASCADE, primary_key=True)
    alive_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.of_id
