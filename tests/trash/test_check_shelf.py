from unittest import mock

import pytest
from django.core.management import CommandError, call_command

from conversations.models import ThreadFile
from documents.storage import store
from tests.client import ok
from tests.documents.stored import in_trash, keys, lose, purge, put, resize, row


def faults(capsys, *flags):
    with pytest.raises(CommandError) as failure:
        call_command("check_shelf", *flags)
    assert failure.value.returncode == 1
    return sorted(tuple(line.split("\t")[:4]) for line in capsys.readouterr().out.splitlines()[:-1])


def test_each_kind_of_damage_is_named_and_nothing_changes(api, project, capsys):
    _sound, missing, altered = (api.upload(project, content=text) for text in ("sound", "missing", "altered"))
    short = in_trash(api, project)
    api.add_file(api.new_thread(), "a.txt", "attached")
    call_command("check_shelf", "--hash")
    assert capsys.readouterr().out == "checked: 5, damaged: 0\n"
    lose(missing)
    resize(short)
    put(row(altered).key, b"ALTERED")
    attached = ThreadFile.objects.get()
    store().delete(attached.key)
    before = keys()

    by_size = [
        ("missing", "conversation", "owner", attached.pk),
        ("missing", "shelf", "owner", missing),
        ("wrong size", "trash", "owner", short),
    ]
    assert faults(capsys) == by_size
    assert faults(capsys, "--hash") == sorted([*by_size, ("wrong hash", "shelf", "owner", altered)])
    assert (keys(), len(api.shelf(project))) == (before, 3)


def test_a_document_purged_during_the_check_is_no_damage(api, project, capsys):
    document, sizes = in_trash(api, project), store().sizes

    def purge_first(wanted):
        ok(purge(api, document), 204)
        return sizes(wanted)

    with mock.patch.object(store(), "sizes", purge_first):
        call_command("check_shelf")
    assert capsys.readouterr().out == "checked: 1, damaged: 0\n"
