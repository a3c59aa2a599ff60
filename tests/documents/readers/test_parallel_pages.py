"""Each runs in a process of its own, since the suite's has threads that a fork must not copy."""

import json
import subprocess
import sys

PREAMBLE = """
import json, os
from documents.readers.pdf import parallel
parallel.can_fork, parent = lambda: True, os.getpid()
"""


def outcome_of(script):
    return json.loads(subprocess.check_output([sys.executable, "-c", PREAMBLE + script]))


def test_two_processes_share_a_long_file_and_its_pages_stay_in_order():
    pages = outcome_of("print(json.dumps(parallel.read_pages(41, lambda index: [index, os.getpid() == parent])))")
    assert pages == [[index, index % 2 == 0] for index in range(41)]


def test_the_pages_of_a_helper_that_dies_are_read_all_the_same():
    script = """
def read(index):
    if index == 7 and os.getpid() != parent:
        os.kill(os.getpid(), 9)
    return index
print(json.dumps(parallel.read_pages(20, read)))
"""
    assert outcome_of(script) == list(range(20))


def test_a_page_that_fails_in_the_helper_fails_the_file_and_leaves_no_process():
    script = """
import psutil
try:
    parallel.read_pages(20, lambda index: 1 / (index - 7))
except ZeroDivisionError:
    print(len(psutil.Process().children()))
"""
    assert outcome_of(script) == 0
