from tests.client import ok


def test_the_list_of_folders_comes_in_pages(api, project):
    api.put_at(project, "a/b/c/x.md")
    first, last = (ok(api.get(f"/api/projects/{project}/folders?limit=2&offset={offset}")) for offset in (0, 2))
    assert ([folder["path"] for folder in first["folders"]], first["next_offset"]) == (["a", "a/b"], 2)
    assert last == {"folders": [{"path": "a/b/c", "documents": 1}]}
