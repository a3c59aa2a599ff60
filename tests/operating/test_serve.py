import os
import signal
import socket
import sys
from contextlib import closing, suppress
from itertools import dropwhile

import psutil
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from deerflow_site.process.migrating import migrate
from deerflow_site.process.task_delivery import MAX_DEATHS
from tests.client import eventually, frames, message
from tests.operating import work
from tests.scripted_model import Gate, says
from tests.servers import MANAGE, Installation


@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGINT, 1), (signal.SIGTERM, 2), (signal.SIGKILL, 2)])
def test_stopping_ends_open_streams_and_leaves_no_process(tmp_path, scripted_model, stop, workers):
    # The data folder is relative, as a user might give it; the cluster must find the same one.
    site = Installation(tmp_path, model=scripted_model, DEERFLOW_DATA_DIR="data")
    try:
        api = site.start("--workers", str(workers)).api()
        project = api.new_project()
        api.upload(project, "page.html", "<p>All about converters.</p>")
        work.wait_until_searchable(api, project, "converters")
        scripted_model.will(says("Half an", Gate()))
        body = message("Hello") | {"stream_mode": "messages-tuple"}
        with closing(api), api.stream("POST", f"/api/threads/{api.new_thread()}/runs/stream", json=body) as stream:
            events = dropwhile(lambda frame: frame[0] != "messages", frames(stream))
            next(events)
            processes = work.processes_of(site)
            assert any("sandbox.worker" in " ".join(process.cmdline()) for process in processes)
            site.process.send_signal(stop)
            names = [name for name, _data, _id in events]
        assert names[-2:] == ["error", "end"]
        assert site.process.wait(20) == (-stop if stop == signal.SIGKILL else 0)
        work.wait_until_gone(processes)
        assert "Traceback" not in site.log.read_text()
    finally:
        site.stop()


KILLS_ITS_WORKER = "tests.operating.work.kill_own_worker"


def test_stopping_cuts_a_stalled_download_without_a_traceback(tmp_path):
    with Installation(tmp_path) as site, site.api() as api:
        project = api.new_project()
        document = api.upload(project, "big.bin", bytes(30_000_000))
        with api.stream("GET", f"/api/projects/{project}/documents/{document}/content"):
            site.stop()
    assert "graceful shutdown exceeded" in site.log.read_text()
    assert "Traceback" not in site.log.read_text()


def test_the_cluster_outlasts_a_deadly_task_and_the_death_of_its_processes(tmp_path):
    with Installation(tmp_path) as site:
        api, tally = site.api(), tmp_path / "tally"
        imports = "from core.background import enqueue"
        site.manage("shell", "-c", f"{imports}; enqueue({KILLS_ITS_WORKER!r}, {str(tally)!r}, lane='tests')")
        work.wait_for_log(site, f"has ended its worker {MAX_DEATHS} times")
        assert tally.read_text() == "x" * MAX_DEATHS

        # One of the idle workers holds the lock on the queue that feeds them.
        guard, *rest = work.processes_of(site)
        for process in reversed(rest):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        eventually(lambda: not work.is_alive(guard))
        project = api.new_project()
        work.upload_for_the_cluster(api, project, "recovery")
        work.wait_until_searchable(api, project, "recovery")


def test_background_work_gives_way_to_requests(tmp_path):
    with Installation(tmp_path) as site, site.api() as api:
        project = api.new_project()
        work.upload_for_the_cluster(api, project, "priorities")
        work.wait_until_searchable(api, project, "priorities")
        web = psutil.Process(site.process.pid)
        # Linux weighs niceness only among the processes of one session.
        standings = {(each.nice() > web.nice(), os.getsid(each.pid)) for each in work.processes_of(site)}
        assert standings == {(True, os.getsid(web.pid))}


def test_a_terminal_that_halts_background_jobs_does_not_halt_the_cluster(tmp_path):
    site, tally = Installation(tmp_path), tmp_path / "tally"
    in_terminal = "import pty, sys; pty.spawn(['sh', '-c', 'stty tostop; exec \"$@\"', 'sh', *sys.argv[1:]])"
    site.command = [sys.executable, "-c", in_terminal, *MANAGE]
    with site:
        site.command, (web,) = MANAGE, psutil.Process(site.process.pid).children()
        processes = work.processes_of(site)
        try:
            imports = "from core.background import enqueue"
            site.manage("shell", "-c", f"{imports}; enqueue({KILLS_ITS_WORKER!r}, {str(tally)!r}, lane='tests')")
            work.wait_for_log(site, f"has ended its worker {MAX_DEATHS} times")
        finally:
            web.terminate()  # Closing the terminal would not end it where hang-ups are ignored, as under nohup.
    work.wait_until_gone(processes)


def test_mistaken_options_are_named():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CommandError, match="another --port"):
            call_command("serve", port=taken.getsockname()[1])
        with pytest.raises(CommandError, match="at least 1"):
            call_command("serve", workers=0)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def test_a_database_from_a_newer_release_is_refused(db):
    MigrationRecorder(connection).record_applied("documents", "9999_from_the_future")
    with pytest.raises(CommandError, match=r"newer release .*documents\.9999"):
        migrate()
