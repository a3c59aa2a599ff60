"""How fast chats are indexed and searched, among many messages.

python -m tests.benchmarks.chats [--chats 2000] [--messages 50]
"""

import argparse
import tempfile
import time
from functools import partial

from tests.benchmarks.measure import MIB, medians_in_turn, ms, print_table
from tests.benchmarks.shelf import database_bytes
from tests.client import Api
from tests.servers import Installation

# Word n is 1/n as frequent as the first, as in real text.
FILL = """
import itertools, random
from django.test import Client
from conversations.models import Event, Thread
from deerflow_site.accounts.models import User
chance, user = random.Random(1), User.objects.create(username="owner")
words = ["".join(letters) for letters in itertools.product("bdfgkmprtv", "aiou", "bdfgkmprtv", "aiou", "bdfgkmprtv")]
weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
def text(count):
    return " ".join(chance.choices(words, cum_weights=weights, k=count))
for _ in range({chats}):
    thread = Thread.objects.create(owner=user, title=text(5), last_seq={messages})
    Event.objects.bulk_create(
        Event(thread=thread, seq=seq, category="message", event_type=kind, content=dict(content=text(size)))
        for seq, (kind, size) in zip(
            range(1, {messages} + 1), itertools.cycle([(Event.Type.HUMAN, 20), (Event.Type.AI, 150)])
        )
    )
client = Client()
client.force_login(user)
print(client.session.session_key, words[-1], words[300], words[301], words[0])
"""
INDEX = """
from conversations.models import Thread
from conversations.search.index import catch_up
catch_up(Thread.objects.all(), 1e9)
"""


def search(browser, query):
    response = browser.get("/workspace/chats", params={"q": query}, headers={"HX-Request": "true"})
    assert response.status_code == 200 and ("<mark>" in response.text) == (query != "nowhere")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--chats", type=int, default=2000)
    parser.add_argument("--messages", type=int, default=50, help="in each chat")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site = Installation(folder)
        site.manage("migrate")
        filled = site.manage("shell", "-c", FILL.format(**vars(options)))
        session, rare, usual, another, commonest = filled.stdout.splitlines()[-1].split()
        before, start = database_bytes(site), time.perf_counter()
        site.manage("shell", "-c", INDEX)
        print(f"Indexed in {time.perf_counter() - start:.0f} s.", end=" ")
        print(f"The database grew from {before / MIB:.0f} to {database_bytes(site) / MIB:.0f} MiB.\n")

        queries = {
            "A word that no chat has": "nowhere",
            "A rare word": rare,
            "Two words that most chats have": f"{usual} {another}",
            "A word in almost every message": commonest,
        }
        with site, Api(site.url) as browser:
            browser.cookies["sessionid"] = session
            times = medians_in_turn([partial(search, browser, query) for query in queries.values()], 10)
        print_table(("Query", "Median"), zip(queries, map(ms, times), strict=True))


if __name__ == "__main__":
    main()
