"""Counts the tokens of model calls, for the admin's totals."""

from contextlib import suppress

from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from agent.catalog import Model
from agent.models import Purpose, Usage
from agent.reply import Reply


def record_usage(user_id: str, model: Model, reply: Reply, purpose: Purpose) -> None:
    """Call this as soon as `client.stream` returns, because a reply costs the same whether or not it is usable."""
    day = timezone.localdate(timezone=timezone.get_default_timezone())
    tally = {"user_id": user_id, "day": day, "host": model.host, "model_name": model.name, "purpose": purpose}
    # The account may have been deleted during the call.
    with suppress(IntegrityError), transaction.atomic():
        Usage.objects.bulk_create([Usage(**tally)], ignore_conflicts=True)
        Usage.objects.filter(**tally).update(
            calls=F("calls") + 1,
            input_tokens=F("input_tokens") + reply.input_tokens,
            cached_tokens=F("cached_tokens") + reply.cached_tokens,
            output_tokens=F("output_tokens") + reply.output_tokens,
        )
