import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from documents.readers import converters, limits
from documents.readers.base import Reading
from documents.readers.results import Cause, Refusal
from documents.sandbox import client
from tests import samples
from tests.client import eventually
from tests.documents.readers import converting

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses named pipes and Linux's memory cap")


@pytest.fixture(autouse=True)
def pool(monkeypatch):
    monkeypatch.setattr(client, "pool", pool := client.ConverterPool())
    yield pool
    pool.stop()


@pytest.fixture
def endless(tmp_path):
    """A file whose reader waits for ever."""
    os.mkfifo(path := tmp_path / "pipe")
    return path


def test_one_child_serves_file_after_file_and_knows_no_secrets(read, pool, monkeypatch):
    monkeypatch.setenv("DEERFLOW_MODEL__API_KEY", "not-for-parsers")
    read("a.txt", b"one")
    child = psutil.Process(pool.general.process.pid)
    read("a.pdf", samples.pdf(["two"]))
    assert (pool.general.process.pid, pool.scanner.process) == (child.pid, None)
    assert "DEERFLOW_MODEL__API_KEY" not in child.environ()
    heavy = ("/cv2/", "/pandas/", "/onnxruntime/", "/numpy/")
    assert not [each.path for each in child.memory_maps() if any(library in each.path for library in heavy)]


def test_a_child_warmed_beforehand_has_its_parser_and_serves_the_next_file(read, pool):
    client.warm_up()
    child = psutil.Process(pool.general.process.pid)
    eventually(lambda: any("pdfium" in each.path for each in child.memory_maps()))
    client.warm_up()
    assert "Oars" in read("a.pdf", samples.pdf(["Oars"])).text
    assert pool.general.process.pid == child.pid


def test_many_threads_each_get_their_own_text(tmp_path):
    def text(number):
        (folder := tmp_path / str(number)).mkdir()
        return converting.read(folder, "a.txt", b"file %d" % number).text

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(text, range(40))) == [f"file {number}" for number in range(40)]


def test_a_child_that_leaves_when_idle_loses_no_request(read, pool, monkeypatch):
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.05)
    for pause in (0.04, 0.048, 0.05, 0.052):
        assert read("a.txt", b"text").text == "text"
        time.sleep(pause)
    assert pool.general.process.wait(10) == 0
    assert read("a.txt", b"again").text == "again"


def test_a_child_leaves_with_its_parent(read, pool):
    read("a.txt", b"text")
    pool.general.process.stdin.close()
    assert pool.general.process.wait(10) == 0


def test_a_stuck_scan_holds_up_nothing_and_its_death_is_a_crash(read, pool, endless):
    with ThreadPoolExecutor() as threads:
        scan = threads.submit(client.scan_page, endless, "a.png", 1)
        with endless.open("wb"):  # opens once the child has taken the request
            assert read("a.txt", b"text").text == "text"
            pool.scanner.process.kill()
            assert scan.exception().cause is Cause.CRASHED


def test_a_file_that_takes_too_much_cpu_time_is_stopped(read, refusal, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "CPU_SECONDS_PER_CALL", 0.01)
        assert refusal("a.pdf", samples.pdf(["text"])) is Cause.TOO_SLOW
    assert read("a.txt", b"text").text == "text"


def test_time_spent_waiting_is_not_held_against_a_file(endless, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CPU_SECONDS_PER_CALL", 0.5)
    with ThreadPoolExecutor() as threads:
        conversion = threads.submit(client.convert, endless, "a.txt", tmp_path / "target", {})
        with endless.open("wb") as file:
            time.sleep(2 * limits.CPU_SECONDS_PER_CALL)
            file.write(b"late")
        conversion.result()
    assert (tmp_path / "target").read_text() == "late"


def test_no_library_finds_the_requests_on_standard_input(read, pool):
    read("a.txt", b"text")
    assert Path(f"/proc/{pool.general.process.pid}/fd/0").readlink() == Path(os.devnull)


def test_a_file_that_hangs_is_stopped_and_the_next_is_read(read, endless, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Refusal, match=Cause.TOO_SLOW):
        patch.setattr(limits, "CLOCK_SECONDS_PER_CALL", 0.5)
        client.convert(endless, "a.txt", tmp_path / "target", {})
    assert read("a.txt", b"text").text == "text"


def test_memory_is_capped(read, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_BYTES", 60 * 2**20)
    assert refusal("a.txt", b"line of text\n" * 3_000_000) is Cause.TOO_LARGE
    assert read("a.txt", b"text").text == "text"


def test_output_is_capped(monkeypatch):
    monkeypatch.setattr(limits, "OUTPUT_CHARACTERS", 5)
    with pytest.raises(Refusal, match=Cause.TOO_LARGE):
        converters.lay_out(Reading(["abc", "def"]))


def test_the_calling_side_loads_no_parser():
    code = "import sys, documents.sandbox.client, documents.readers.plain; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"django", "markitdown", "numpy", "PIL", "lxml"} & set(loaded)


def test_a_full_disk_is_not_blamed_on_the_file(tmp_path):
    (source := tmp_path / "a.txt").write_text("text")
    with pytest.raises(OSError, match="No space left"):
        client.convert(source, "a.txt", Path("/dev/full"), {})
