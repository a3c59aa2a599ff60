from django.urls import reverse
from django.utils import timezone

from conversations.models import Thread


def test_settings_show_what_is_used_and_how_much_of_it_is_trash(api, outsider_api, pages, project, thread, configure):
    configure(uploads={"max_user_size": 100})
    outsider_api.upload(outsider_api.new_project())
    api.upload(project, "a", "a" * 10)
    api.trash(project, api.upload(project, "b", "b" * 20))
    api.add_file(thread, "c", "c" * 40)
    Thread.objects.update(trashed_at=timezone.now())

    page = pages.get(reverse("account")).text.replace("\xa0", " ")
    assert "70 bytes of 100 bytes used" in page
    assert "The trash holds 60 bytes." in page
