"""The progress of a review that a run is waiting for."""

from django import forms
from django.http import HttpRequest, HttpResponse

from conversations.runs import admission
from core.pages import user_of, valid
from projects.access import Access
from reviews.lookup import reviews_for
from reviews.pages.review import card


class NameQuery(forms.Form):
    name = forms.CharField(required=False)


def progress(request: HttpRequest, thread_id: str, run_id: str) -> HttpResponse:
    """The page shows the agent's call before its review exists, and asks until it does."""
    run, name = admission.read_run(user_of(request), thread_id, run_id), valid(NameQuery(request.GET))["name"]
    review = reviews_for(user_of(request), Access.READ).filter(run_id=run.pk, name=" ".join(name.split())).first()
    return card(request, review.pk) if review else HttpResponse(status=204)
