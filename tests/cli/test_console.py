import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a shell and /dev/full")
FULL = "Cannot write the output: No space left on device.\n"


@pytest.mark.parametrize(
    ("command", "status", "errors"),
    [
        ("list lighthouse.rules >/dev/full", 2, FULL),
        ("play lighthouse.rules </dev/null >/dev/full", 2, FULL),
        ("list nothing.rules 2>/dev/full", 2, ""),
        ("list nothing.rules 2>&-", 2, ""),
        ("list lighthouse.rules >&-", 0, ""),
        ("play lighthouse.rules <&- >/dev/null", 0, ""),
        ("play lighthouse.rules 0>/dev/null >/dev/null", 0, ""),
    ],
)
def test_a_full_or_closed_stream_never_looks_like_a_finding(run, command, status, errors):
    shell = ["sh", "-c", f'"$0" -m ruleslawyer {command}', sys.executable]
    done = subprocess.run(shell, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (status, "", errors)


def test_a_reader_that_has_left_ends_the_command_quietly(run):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "ruleslawyer", "list", "lighthouse.rules"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (3, "")
