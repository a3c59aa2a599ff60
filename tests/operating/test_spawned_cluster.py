"""The task cluster as macOS and Windows run it."""

import sys
from pathlib import Path

from django.conf import settings

from deerflow_site.process.task_delivery import MAX_DEATHS
from tests.operating import work
from tests.servers import Installation

SPAWNING = """
from deerflow_site import cli
from deerflow_site.process import task_cluster

task_cluster.START_METHOD = "spawn"
cli.main()
"""

KILLS_ITS_WORKER = "tests.operating.work.kill_own_worker"


def test_without_fork_it_works_replaces_dead_workers_and_stops_cleanly(tmp_path):
    checkout, tally = str(settings.SITE_DIR.parent), tmp_path / "tally"
    with Installation(tmp_path, command=[sys.executable, "-c", SPAWNING], PYTHONPATH=checkout) as site:
        imports = "from core.background import enqueue"
        site.manage("shell", "-c", f"{imports}; enqueue({KILLS_ITS_WORKER!r}, {str(tally)!r}, lane='a')")
        work.wait_for_log(site, f"has ended its worker {MAX_DEATHS} times")
        with site.api() as api:
            project = api.new_project()
            api.upload(project, "page.html", "<p>All about spawning.</p>")
            work.wait_until_searchable(api, project, "spawning")

        processes = work.processes_of(site)
        commands = [" ".join(process.cmdline()) for process in processes]
        # A forked worker would have the guard's own command line.
        assert sum("task_cluster" in command for command in commands) == 1
        assert sum("spawn_main" in command for command in commands) > settings.Q_CLUSTER["workers"]
        assert Path(f"/proc/{processes[0].pid}/fd/0").readlink() == Path("/dev/null")
        semaphores = {each.path for process in processes for each in process.memory_maps() if "/sem.mp-" in each.path}
    work.wait_until_gone(processes)
    assert semaphores
    assert not [path for path in semaphores if Path(path).exists()]
