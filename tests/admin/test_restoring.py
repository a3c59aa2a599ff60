from tests.documents.stored import archive, ids, in_trash


def test_the_action_says_what_merged_what_was_numbered_and_how_to_restore_elsewhere(operator, api, project):
    old = api.new_project("Old")
    entries = [in_trash(api, project, "a.txt", "same"), in_trash(api, project, "b.txt", "one"), in_trash(api, old)]
    api.upload(project, "twin.txt", "same")
    api.upload(project, "b.txt", "two")
    archive(api, old)

    page = operator.act("trash/trasheddocument", "restore", *entries)

    assert "Merged with the identical “twin.txt”" in page
    assert "Restored as “b_1.txt”" in page
    assert "To restore it into another, click its name" in page
    assert ids(api.trashed()) == entries[2:]


def test_an_entrys_page_can_replace_and_does_not_link_to_itself_afterwards(operator, api, project):
    entry, newer = in_trash(api, project), api.upload(project, content="newer")
    address = f"/admin/trash/trasheddocument/{entry}/change/"

    page = operator.post(address, {"restore_into": project, "replace": "on"}, follow=True).text

    assert "“notes.txt” was restored. 1 replaced document is in the trash." in page
    assert address not in page
    assert (ids(api.shelf(project)), ids(api.trashed())) == ([entry], [newer])
