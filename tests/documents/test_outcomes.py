from tests.client import ok


def test_an_upload_says_what_became_of_it(api, project):
    def outcome(name, content, **fields):
        reply = api.send_file(project, name, content, folder="./docs/", **fields)
        return tuple(ok(reply, 201 if reply.status_code == 201 else 200)["outcome"].values())

    assert outcome("a.md", "one") == ("added", "")
    assert outcome("a.md", "one") == ("unchanged", "")
    assert outcome("b.md", "one") == ("twin", "Already there as “docs/a.md”")
    assert outcome("a.md", "two", if_taken="rename") == ("added", "Added as “docs/a_1.md”")
    assert outcome("a.md", "three", replace="true") == ("replaced", "")
    assert outcome("a.md", "two", replace="true") == ("replaced", "Moved here from “docs/a_1.md”")
