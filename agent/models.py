from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

DEFAULT_CONTEXT_TOKENS = 32_768
MIN_CONTEXT_TOKENS = 4096
SMALL_CONTEXT_TOKENS = 16_384  # A smaller context gets fewer passages and tools, and a shorter document index.
TINY_CONTEXT_TOKENS = 8000  # In a smaller context, full tool schemas would leave no room to read a document.
MAX_CONCURRENT_CALLS = 64
# The id of the first connection and of its first model, which `model.*` in the configuration overrides.
MAIN = "main"


class Connection(models.Model):
    """A server and its key. It exists as long as it has a model."""

    id = models.CharField(primary_key=True, max_length=32, editable=False)
    base_url = models.CharField(max_length=500)
    api_key = models.TextField(blank=True)
    # Null leaves it to Model.calls_at_once.
    concurrent_calls = models.PositiveSmallIntegerField(null=True)

    def __str__(self) -> str:
        return self.pk


class WireChoice(models.TextChoices):
    AUTOMATIC = "", _("Automatic")
    RESPONSES = "responses", _("OpenAI's Responses API")
    MESSAGES = "messages", _("Anthropic's Messages API")


class SavedModel(models.Model):
    id = models.CharField(primary_key=True, max_length=32, editable=False)
    connection = models.ForeignKey(Connection, models.PROTECT, related_name="models")
    name = models.CharField(max_length=200)
    label = models.CharField(max_length=200, blank=True)
    context_tokens = models.PositiveIntegerField(default=DEFAULT_CONTEXT_TOKENS)
    tools = models.BooleanField(default=True)
    vision = models.BooleanField(default=False)
    search_first = models.BooleanField(default=False)
    wire = models.CharField(max_length=16, choices=WireChoice, blank=True)
    # This holds the Model.test_signature that last passed the connection test.
    tested = models.CharField(max_length=64, blank=True)
    is_default = models.BooleanField(default=False)
    is_for_background = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return self.name


class RemovedModel(models.Model):
    """Keeps a removed model's id from being reused, since chats that still name it would then reach another model."""

    id = models.CharField(primary_key=True, max_length=32, editable=False)
    name = models.CharField(max_length=200)
    label = models.CharField(max_length=200, blank=True)
    server = models.TextField()

    def __str__(self) -> str:
        return self.name


class Purpose(models.TextChoices):
    CHAT = "chat", _("Chats")
    REVIEW = "review", _("Reviews")
    SUMMARY = "summary", _("Summaries")
    MEMORY = "memory", _("Memory")
    TEST = "test", _("Connection tests")


class Usage(models.Model):
    """A day's calls by one user to one model. It names the model as its provider does, and so outlives a SavedModel."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("user"))
    day = models.DateField(_("day"))
    host = models.TextField(_("server"))
    model_name = models.TextField(_("model"))
    purpose = models.CharField(_("purpose"), max_length=16, choices=Purpose)
    calls = models.PositiveBigIntegerField(_("model calls"), default=0)
    input_tokens = models.PositiveBigIntegerField(_("input tokens"), default=0)
    cached_tokens = models.PositiveBigIntegerField(_("of which cached"), default=0)
    output_tokens = models.PositiveBigIntegerField(_("output tokens"), default=0)

    class Meta:
        verbose_name = verbose_name_plural = _("usage")
        constraints = [
            models.UniqueConstraint(fields=["day", "user", "host", "model_name", "purpose"], name="one_tally_a_day")
        ]

    def __str__(self) -> str:
        return f"{self.day} {self.model_name}"
