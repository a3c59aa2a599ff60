import pytest

from tests.client import ok


@pytest.mark.parametrize(
    "full", ["x" * 8192, "界" * 2730 + "xx", " \r\n" * 2730 + "\t "], ids=["ascii", "cjk", "space"]
)
def test_the_cap_counts_utf8_bytes_and_never_truncates(api, full):
    project = api.new_project(instructions=full)
    route = f"/api/projects/{project}"

    assert "8192" in ok(api.post("/api/projects", json={"name": "x", "instructions": full + "x"}), 422)["detail"]
    assert "8192" in ok(api.patch(route, json={"name": "Renamed", "instructions": full + "x"}), 422)["detail"]
    assert [(p["name"], p["instructions"]) for p in ok(api.get("/api/projects"))["projects"]] == [("Roadmap", full)]
    assert ok(api.patch(route, json={"instructions": full[::-1]}))["instructions"] == full[::-1]


def test_a_lowered_cap_applies_to_new_text_only(api, configure):
    route = f"/api/projects/{api.new_project(instructions='x' * 300)}"
    configure(projects={"instructions_max_bytes": 256})

    assert ok(api.get("/api/projects/config")) == {"instructions_max_bytes": 256, "trash_retention_days": 30}
    assert ok(api.patch(route, json={"name": "Renamed"}))["instructions"] == "x" * 300
    ok(api.patch(route, json={"instructions": "x" * 257}), 422)


def test_a_line_break_from_a_form_counts_as_one_byte(api):
    created = ok(api.post("/api/projects", data={"name": "x", "instructions": "a\r\n" * 4096}), 201)

    assert created["instructions"] == "a\n" * 4096
