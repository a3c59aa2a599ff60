"""Executes an admitted run to its end, on its own thread."""

import logging
import time
from datetime import tzinfo

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection as database
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent import loop
from agent.errors import ContextTooLong, ModelError, ModelTimeout, Stopped
from agent.limits import Limits, Shortage
from conversations.context.pinning import Pinned
from conversations.models import Run
from conversations.runs import live
from conversations.runs.conversation import RunConversation
from conversations.runs.ending import Outcome, end_run, server_stopped
from conversations.runs.without_model import answer_without_model
from core import site_address
from core.users import AuthUser

logger = logging.getLogger(__name__)

SECONDS_TO_OUTLAST_AN_OUTAGE = 60
REASONS = {ModelTimeout: "timeout", ContextTooLong: "context_too_long"}
SHORTAGES = {Shortage.ROUNDS: "tool_limit", Shortage.TIME: "time_limit", Shortage.CONTEXT: "context_limit"}


def answer(user: AuthUser, run: Run, pinned: Pinned, live_run: live.LiveRun) -> Outcome:
    config = settings.CONFIG.runs
    limits = Limits(config.max_tool_rounds, time.monotonic() + config.timeout_seconds, live_run.stop)
    try:
        if pinned.model is None:
            return answer_without_model(run, pinned, live_run)
        conversation = RunConversation(user, run, pinned, live_run, pinned.model, limits)
        shortage = loop.answer(pinned.model, conversation, limits)
    except Stopped:
        return server_stopped() if live_run.server_is_stopping else Outcome(Run.Status.INTERRUPTED, "stopped")
    except ModelError as error:
        message = str(error)
        if limits.seconds_left <= 0:
            message = _("The answer was stopped after %(limit)d seconds, which is the limit.")
            message %= {"limit": config.timeout_seconds}
        status = Run.Status.TIMEOUT if isinstance(error, ModelTimeout) else Run.Status.ERROR
        return Outcome(status, REASONS.get(type(error), "model_error"), message)
    except Exception:
        logger.exception("Run %s failed", run.pk)
        return Outcome(Run.Status.ERROR, "server_error", _("Something went wrong on the server. It has been logged."))
    cut_off = conversation.window.turn[-1].content["response_metadata"]["finish_reason"] == "length"
    return Outcome(Run.Status.SUCCESS, "length" if cut_off else SHORTAGES[shortage] if shortage else None)


def execute(
    user: AuthUser, run: Run, pinned: Pinned, live_run: live.LiveRun, language: str, zone: tzinfo, address: str
) -> None:
    try:
        with translation.override(language), timezone.override(zone), site_address.override(address):
            outcome = answer(user, run, pinned, live_run)
        give_up_at = time.monotonic() + SECONDS_TO_OUTLAST_AN_OUTAGE
        while True:
            try:
                draft = live_run.draft.without_broken_characters() if live_run.draft else None
                return live_run.publish(end_run(run, outcome, draft, live_run.unsaved()))
            except DatabaseError:
                if time.monotonic() > give_up_at:
                    raise
                database.close()
                time.sleep(1)
    finally:
        database.close()
        live.release(live_run)
