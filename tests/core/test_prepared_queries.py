import pytest
from django.db.models import F
from django.http import Http404

from core.prepared import Prepared
from projects.models import Project

NAMED = Prepared(lambda owner_id, name: Project.objects.filter(name=name, status="active", owner=owner_id))


@pytest.mark.parametrize("name", ["Plain", "100% %s", "' OR 1=1 --", "预算"])
def test_each_call_fills_in_its_own_values_as_text(owner, outsider, name):
    mine, theirs = (Project.objects.create(owner=user, name=name) for user in (owner, outsider))
    Project.objects.create(owner=owner, name="Other")
    assert (NAMED.all(owner.pk, name), NAMED.all(outsider.pk, name)) == ([mine], [theirs])


def test_a_row_is_as_the_orm_would_give_it(owner):
    Project.objects.create(owner=owner, name="Plain")
    prepared, usual = NAMED.get_or_404(owner.pk, "Plain"), Project.objects.get()
    assert {**vars(prepared), "_state": None} == {**vars(usual), "_state": None}


def test_no_row_is_none_or_not_found(owner):
    assert NAMED.first(owner.pk, "Absent") is None
    with pytest.raises(Http404):
        NAMED.get_or_404(owner.pk, "Absent")


def test_chosen_fields_and_annotations_are_as_the_orm_would_give_them(owner):
    def build(owner_id):
        return Project.objects.filter(owner=owner_id).only("updated_at", "name").annotate(made=F("created_at"))

    Project.objects.create(owner=owner, name="Plain")
    prepared, usual = Prepared(build).get_or_404(owner.pk), build(owner.pk).get()
    assert {**vars(prepared), "_state": None} == {**vars(usual), "_state": None}


def test_one_query_serves_any_number_of_values(owner):
    projects = [Project.objects.create(owner=owner, name=name) for name in "abc"]
    among = Prepared(lambda *names: Project.objects.filter(name__in=names).order_by("name"))
    assert [among.all("b"), among.all("c", "a", "z"), among.all("c")] == [projects[1:2], projects[::2], projects[2:]]
