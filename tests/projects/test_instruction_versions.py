import random

import pytest
from django.urls import reverse

from projects.models import Fact, InstructionVersion, Project
from projects.pages.diff import differences
from tests.client import ok
from tests.conversations.talking import after_the_rules, at_once, edit
from tests.migrating import migrate
from tests.transfer.archives import export, imported, unzipped, with_manifest
from tests.transfer.leftovers import refusal


def history(api, project, **query):
    return ok(api.get(f"/api/projects/{project}/instructions/versions", params=query))["versions"]


def texts(api, project, **query):
    return [version["instructions"] for version in history(api, project, **query)]


@pytest.fixture
def project(api):
    project = api.new_project(instructions="Quote prices in euros.")
    edit(api, project, instructions="Quote prices in <b>pounds</b>.")
    return project


def restore(pages, project, number):
    return pages.post(reverse("restore_instructions", args=[project]), {"version": number}, headers={"HX-Request": "1"})


def test_every_way_of_changing_them_keeps_a_version(api, pages, owner):
    project = api.new_project(instructions="Made")
    edit(api, project, instructions="API")
    pages.post(reverse("instructions", args=[project]), {"instructions": "Page", "expected": "API"})
    fact = Fact.objects.create(owner=owner, project_id=project, content="Fact")
    ok(api.post(f"/api/projects/{project}/memory/{fact.public_id}/promote", json={"expected_instructions": "Page"}))
    owner.is_staff = owner.is_superuser = True
    owner.save()
    pages.post(reverse("admin:projects_project_change", args=[project]), {"name": "Name", "instructions": "Admin"})
    edit(api, project, instructions="")

    assert texts(api, project) == ["", "Admin", "Page\n- Fact", "Page", "API", "Made"]
    assert texts(api, project, limit=2, offset=3) == ["Page", "API"]


def test_what_changes_no_text_adds_no_version(api, pages, project):
    before = history(api, project)
    edit(api, project, name="Renamed", instructions=before[0]["instructions"])
    ok(api.patch(f"/api/projects/{project}", json={"instructions": "x" * 9000}), 422)
    ok(api.patch(f"/api/projects/{project}", json={"instructions": "New", "model": "unknown"}), 422)
    pages.post(reverse("instructions", args=[project]), {"instructions": "Mine", "expected": "Stale"})
    assert history(api, project) == before
    assert history(api, api.new_project()) == []


def test_racing_saves_each_keep_a_version(api, project):
    at_once(*(lambda text=text: edit(api, project, instructions=text) for text in "abc"))
    assert sorted(texts(api, project)[:3]) == ["a", "b", "c"]
    assert texts(api, project)[0] == ok(api.get(f"/api/projects/{project}"))["instructions"]


def test_restoring_keeps_the_replaced_text_and_a_run_gets_only_the_latest(api, pages, model, project):
    restore(pages, project, 1)
    assert ["euros" in text for text in texts(api, project)] == [True, False, True]
    api.ask(api.new_thread(project))
    sent = after_the_rules(model.requests[-1])
    assert (sent.count("euros"), sent.count("pounds")) == (1, 0)


def test_a_missing_version_or_one_over_todays_cap_is_not_restored(api, pages, project, configure):
    for text in ("x" * 300, "Short"):
        edit(api, project, instructions=text)
    configure(projects={"instructions_max_bytes": 256})
    assert [restore(pages, project, number).status_code for number in (3, 9, "x")] == [422, 404, 400]
    assert texts(api, project)[0] == "Short"


def test_the_page_compares_any_two_versions_and_keeps_their_text_as_text(api, pages, project):
    edit(api, project, instructions="Quote prices in yen.")
    url = reverse("instruction_versions", args=[project])
    assert "in <del>&lt;b&gt;pounds&lt;/b&gt;</del><ins>yen</ins>." in pages.get(url).text
    assert "in <del>euros</del><ins>yen</ins>." in pages.get(url, {"version": 1, "against": 3}).text
    assert "in &lt;b&gt;pounds&lt;/b&gt;.</pre>" in pages.get(url, {"version": 2, "against": 0}).text
    assert pages.get(url, {"against": 4}).status_code == 404


def test_a_comparison_marks_single_chinese_characters_and_ignores_line_endings():
    assert differences("用中文回答。\r\nEnd", "用英文回答。\nEnd")[:3] == [
        ("same", "用"),
        ("removed", "中"),
        ("added", "英"),
    ]
    assert {kind for kind, _text in differences("a\r\nb", "a\nb")} == {"same"}


def test_a_comparison_holds_both_texts_whole():
    chance = random.Random(1)
    for length in [*range(40), 9000]:
        old, new = (
            "".join(chance.choices(["a", "bc", " ", "字", "é", ".", "\n"][: 6 + length % 2], k=length)) for _ in "12"
        )
        pieces = differences(old, new)
        assert "".join(text for kind, text in pieces if kind != "added") == old
        assert "".join(text for kind, text in pieces if kind != "removed") == new


def test_an_export_carries_the_versions_even_past_the_importers_cap(api, project, configure):
    for text in ("x" * 300, "", "Short"):
        edit(api, project, instructions=text)
    files = unzipped(export(api, project))
    assert files["instruction-versions/1.md"] == b"Quote prices in euros."
    configure(projects={"instructions_max_bytes": 256})
    assert history(api, imported(api, files)) == history(api, project)
    assert "3.md” was changed" in refusal(api, files | {"instruction-versions/3.md": b"y" * 300})


def test_an_export_of_format_2_starts_with_one_version(api, project):
    def as_format_2(manifest):
        manifest["version"] = 2
        del manifest["project"]["instruction_versions"]

    files = unzipped(export(api, project))
    assert texts(api, imported(api, with_manifest(files, as_format_2))) == texts(api, project)[:1]


def test_the_upgrade_gives_each_project_with_instructions_its_first_version(owner):
    old = migrate(("projects", "0004_chat_search_and_dropped_facts")).get_model("projects", "Project")
    try:
        for name, instructions in [("With", "Be brief.\r\n用中文。"), ("Without", "")]:
            old.objects.create(owner_id=owner.pk, name=name, instructions=instructions)
    finally:
        migrate()
    kept = InstructionVersion.objects.values_list("project__name", "number", "instructions", "created_at")
    assert list(kept) == [("With", 1, "Be brief.\r\n用中文。", Project.objects.get(name="With").updated_at)]
