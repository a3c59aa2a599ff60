import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth import get_user_model
from django.test import Client


class Operator(Client):
    def act(self, model, action, *ids):
        """Run a bulk action, already confirmed, and return the page that follows."""
        form = {"action": action, "_selected_action": ids, "post": "yes"}
        return self.post(f"/admin/{model}/", form, follow=True).text

    def remove(self, model, pk, how="one"):
        if how == "bulk":
            return self.act(model, "delete_selected", pk)
        return self.post(f"/admin/{model}/{pk}/delete/", {"post": "yes"}, follow=True).text

    def listed(self, model, **query):
        return {row.pk for row in self.get(f"/admin/{model}/", query).context["cl"].result_list}

    def log(self):
        return [entry.object_id for entry in LogEntry.objects.filter(user=self.user).order_by("pk")]


@pytest.fixture
def operator(installation):
    client = Operator()
    client.user = get_user_model().objects.create_superuser("operator")
    client.force_login(client.user)
    return client
