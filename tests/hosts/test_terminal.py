"""The command under a pseudo-terminal. Named pipes hold a load at a known point."""

import os
import pty
import select
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

BAR_DELAY_SECONDS = 0.5


class Terminal:
    def __init__(self, child, descriptor):
        self.child = child
        self.descriptor = descriptor
        self.unread = b""

    def type(self, text):
        os.write(self.descriptor, text.encode())

    def expect(self, text):
        """Returns what was printed before the text."""
        while text.encode() not in self.unread:
            assert select.select([self.descriptor], [], [], 60)[0], f"no {text!r} in {self.unread}"
            self.unread += os.read(self.descriptor, 4096)
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()


def hear_ctrl_c():
    """A background job ignores SIGINT, and so would its children, unlike those of a terminal."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def terminal(program, tmp_path):
    @contextmanager
    def start(*arguments):
        ours, theirs = pty.openpty()
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        command = [program, *arguments]
        with subprocess.Popen(command, cwd=tmp_path, preexec_fn=hear_ctrl_c, **streams) as child:
            try:
                yield Terminal(child, ours)
            finally:
                child.kill()
                os.close(ours)
                os.close(theirs)

    return start


@pytest.fixture
def pipe(tmp_path):
    """The second of three files, and opening it for writing waits for the load to reach it."""
    (tmp_path / "1.csv").write_text("n\n1\n")
    os.mkfifo(tmp_path / "2.csv")
    (tmp_path / "3.csv").write_text("n\n3\n")
    return tmp_path / "2.csv"


SUM = "select sum(n) as total from '*.csv';"


def feed_slowly(pipe):
    with pipe.open("w") as file:
        time.sleep(BAR_DELAY_SECONDS + 0.1)
        file.write("n\n2\n")


def test_a_slow_load_draws_a_bar_and_erases_it(terminal, pipe):
    with terminal("query", "--threads=1", "--format=json", SUM) as screen:
        feed_slowly(pipe)
        printed = screen.expect('[{"total":6}]')
    assert "[####" in printed
    assert "% *.csv" in printed
    assert printed.endswith("\r\x1b[K")


def test_there_is_no_bar_outside_a_terminal(program, pipe):
    arguments = [program, "query", "--threads=1", "--format=json", SUM]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, cwd=pipe.parent, **pipes) as child:
        feed_slowly(pipe)
        assert child.communicate() == (b'[{"total":6}]\n', b"")


def test_ctrl_c_cancels_a_statement_and_keeps_the_shell(terminal, pipe):
    with terminal("shell", "--threads=1", "--format=json") as screen:
        screen.expect("sluice> ")
        screen.type(SUM + "\n")
        with pipe.open("w") as file:
            screen.child.send_signal(signal.SIGINT)
            file.write("n\n2\n")
        screen.expect("cancelled")
        screen.type("select 40 + 2\n")
        screen.expect("...> ")
        screen.type("as n;\n")
        screen.expect('[{"n":42}]')
        screen.type("\x04")
        assert screen.child.wait(60) == 0


def test_ctrl_c_leaves_no_partial_output(terminal, pipe):
    with terminal("query", "--output=out.parquet", SUM) as screen, pipe.open("w"):
        screen.child.send_signal(signal.SIGINT)
        assert screen.child.wait(60) == -signal.SIGINT
    assert list(pipe.parent.glob("out*")) == []


def test_binary_output_is_kept_off_the_screen(terminal):
    with terminal("query", "--format=parquet", "select 1") as screen:
        screen.expect("--output")
        assert screen.child.wait(60) == 2
