"""What a shared project costs its members, against what it costs its owner."""

from functools import partial

from tests.benchmarks.measure import medians_in_turn, ms, print_table, seconds
from tests.benchmarks.scaling import browser_of, fetch
from tests.benchmarks.search import filled
from tests.client import ok

DOCUMENTS, CHATS = 5000, 300
JOIN_GROUP = """
from django.contrib.auth.models import Group
from deerflow_site.accounts.groups import set_groups
from deerflow_site.accounts.models import User
set_groups(User.objects.get(username="grouped"), [Group.objects.create(name="Team")])
"""


def beside_the_owner(site):
    names = ("owner", "direct", "grouped")
    owner, *_members = apis = [site.api(name) for name in names]
    browsers, project = [browser_of(site, name) for name in names], filled(owner, DOCUMENTS)
    site.manage("shell", "-c", JOIN_GROUP)
    owner.set_role(project, "direct", "editor")
    ok(owner.put(f"/api/projects/{project}/groups/Team", json={"role": "editor"}))
    for number in range(CHATS):
        api = apis[number % len(apis)]
        api.share(api.new_thread(project), number % 2 == 0)

    work = {
        "List 100 documents": (apis, f"/api/projects/{project}/documents"),
        "Search": (apis, f"/api/projects/{project}/search?q=Which+vendor+has+the+permit+for+needle00123"),
        "List 100 chats": (apis, f"/api/projects/{project}/threads"),
        "Documents tab": (browsers, f"/workspace/projects/{project}/documents"),
        "Chats tab": (browsers, f"/workspace/projects/{project}"),
    }
    rows = []
    for name, (clients, path) in work.items():
        base, *others = medians_in_turn([partial(fetch, client, path) for client in clients], 51)
        rows.append((name, ms(base), *(f"{other / base:.2f}×" for other in others)))
    print_table(("Work", "Owner", "Member", "Member through a group"), rows)
    took = seconds(lambda: owner.set_role(project, "direct", "owner"))
    print(f"Handing over {DOCUMENTS:,} documents: {ms(took)}")
