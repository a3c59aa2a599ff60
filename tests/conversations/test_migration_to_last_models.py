import pytest

from conversations.models import Thread
from projects.models import Project
from tests.migrating import migrate


@pytest.mark.parametrize("default", ["main", "saved"])
def test_a_chat_stays_with_the_model_that_it_had_before_the_upgrade(owner, second_model, configure, default):
    configure(model={"name": "configured" if default == "main" else None})
    choosing, following = (Project.objects.create(owner=owner, name="P", model=model) for model in ("its", ""))
    Thread.objects.create(id="own", owner=owner, project=choosing, model="own", last_seq=4)
    Thread.objects.create(id="project", owner=owner, project=choosing, last_seq=4)
    Thread.objects.create(id="following", owner=owner, project=following, last_seq=4)
    Thread.objects.create(id="empty", owner=owner, project=choosing)
    migrate(("conversations", "0011_last_model"))
    migrate()
    assert dict(Thread.objects.values_list("id", "last_model")) == {
        "own": "own",
        "project": "its",
        "following": "main" if default == "main" else second_model.id,
        "empty": "",
    }
