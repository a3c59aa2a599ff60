from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from django.db.models import Max
from django.utils import timezone

from projects.models import Project


def test_a_time_comes_back_as_the_same_moment_in_any_zone(owner):
    moment = datetime(2026, 10, 25, 2, 30, 0, 123456, ZoneInfo("Europe/Berlin"), fold=1)
    Project.objects.create(owner=owner, name="Plain")
    Project.objects.update(updated_at=moment)
    with timezone.override("Asia/Shanghai"):
        read = [Project.objects.get().updated_at, Project.objects.aggregate(last=Max("updated_at"))["last"]]
    assert read == [datetime(2026, 10, 25, 1, 30, 0, 123456, UTC)] * 2
