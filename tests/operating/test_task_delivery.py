import errno
import threading

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from core.background import MODEL_CALLS, enqueue
from deerflow_site.process import task_delivery
from documents.storage import StorageUnavailable
from tests.client import eventually

pytestmark = pytest.mark.usefixtures("transactional_db")
steps = []


def next_step():
    steps.pop(0)()


def queue(*what_it_does):
    steps[:] = what_it_does
    enqueue(f"{__name__}.next_step", lane="owner")


def take_after_the_lease():
    OrmQ.objects.update(lock=timezone.now())
    [(_row, package)] = task_delivery.LeasingBroker().dequeue()
    return SignedPackage.loads(package)["args"]


def failing_with(error):
    def fail():
        raise error

    return fail


@pytest.mark.parametrize("outage", [StorageUnavailable(), OperationalError(), OSError(errno.ENOSPC, "Full")])
def test_a_task_waits_out_an_outage_however_long(outage):
    queue(*[failing_with(outage)] * (task_delivery.MAX_DEATHS + 1), lambda: None)
    while steps:
        assert OrmQ.objects.exists()
        task_delivery.attempt(*take_after_the_lease())
        assert task_delivery.LeasingBroker().dequeue() == []
    assert not OrmQ.objects.exists()


def test_a_task_with_a_bug_is_logged_and_dropped(caplog):
    queue(failing_with(KeyError("bug")))
    task_delivery.attempt(*take_after_the_lease())
    assert "KeyError: 'bug'" in caplog.text
    assert not OrmQ.objects.exists()


def test_a_running_task_keeps_its_lease_and_a_second_delivery_does_nothing(monkeypatch):
    monkeypatch.setattr(task_delivery, "RENEW_SECONDS", 0.05)
    finish = threading.Event()
    queue(lambda: finish.wait(20), lambda: None)
    first, second = take_after_the_lease(), take_after_the_lease()
    worker = threading.Thread(target=lambda: (task_delivery.attempt(*first), connection.close()))
    worker.start()
    try:
        eventually(lambda: len(steps) == 1)
        lease = OrmQ.objects.get().lock
        task_delivery.attempt(*second)
        eventually(lambda: OrmQ.objects.get().lock > lease)
    finally:
        finish.set()
        worker.join()
    assert len(steps) == 1
    assert not OrmQ.objects.exists()


def lanes_served(broker, count):
    packages = [package for _ in range(count) for _row, package in broker.dequeue()]
    return [OrmQ.objects.get(pk=SignedPackage.loads(package)["id"]).key for package in packages]


def test_neither_a_large_batch_nor_a_slow_model_takes_every_worker():
    broker = task_delivery.LeasingBroker()
    for lane in ["batch"] * 20 + [MODEL_CALLS] * 5:
        enqueue(f"{__name__}.next_step", lane=lane)
    assert lanes_served(broker, 6) == ["batch", MODEL_CALLS, "batch"]
    enqueue(f"{__name__}.next_step", lane="light")
    assert lanes_served(broker, 2) == ["light"]


def test_owners_take_turns():
    broker, served = task_delivery.LeasingBroker(), []
    for lane in "aaabbc":
        enqueue(f"{__name__}.next_step", lane=lane)
    for _ in range(6):
        served += lanes_served(broker, 1)
        OrmQ.objects.filter(lock__gt=timezone.now()).delete()
    assert "".join(served) == "abcaba"
