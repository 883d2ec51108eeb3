"""The command under a pseudo-terminal. Named pipes hold a load at a known point."""

import os
import pty
import select
import signal
import subprocess
import termios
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
    def start(*arguments, **variables):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(ours, (24, 200))
        env = os.environ | {"TERM": "xterm", "SLUICE_HISTORY": str(tmp_path / "history")}
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        command = [program, *arguments]
        with subprocess.Popen(
            command, cwd=tmp_path, env=env | variables, preexec_fn=hear_ctrl_c, **streams
        ) as child:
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


@pytest.mark.parametrize("kind", ["xterm", "dumb"])
def test_ctrl_c_cancels_a_statement_and_keeps_the_shell(terminal, pipe, kind):
    with terminal("shell", "--threads=1", "--format=json", TERM=kind) as screen:
        screen.expect("sluice> ")
        screen.type(SUM + "\n")
        with pipe.open("w") as file:
            screen.child.send_signal(signal.SIGINT)
            file.write("n\n2\n")
        screen.expect("cancelled")
        screen.expect("sluice> ")
        screen.type("select 40 + 2\nas n;\n")
        screen.expect('[{"n":42}]')
        screen.expect("sluice> ")
        screen.type("\x04")
        assert screen.child.wait(60) == 0


def test_ctrl_c_leaves_no_partial_output(terminal, pipe):
    with terminal("query", "--output=out.parquet", SUM) as screen, pipe.open("w"):
        screen.child.send_signal(signal.SIGINT)
        assert screen.child.wait(60) == -signal.SIGINT
    assert list(pipe.parent.glob("out*")) == []


@pytest.mark.parametrize("layout", ["table", "csv", "json"])
def test_control_characters_do_not_reach_the_screen(terminal, tmp_path, layout):
    (tmp_path / "t.csv").write_text("a\x1b[2J\nx\x1b]0;title\x07\x9b1m\x7f\nlast\n")
    with terminal("query", "--format", layout, "from 't.csv'") as session:
        shown = session.expect("last")
    assert "title" in shown
    assert not set(shown) & set("\x1b\x07\x9b\x7f")


def test_binary_output_is_kept_off_the_screen(terminal):
    with terminal("query", "--format=parquet", "select 1") as screen:
        screen.expect("--output")
        assert screen.child.wait(60) == 2


UP, DOWN, LEFT, BACKSPACE, ALT_ENTER = "\x1b[A", "\x1b[B", "\x1b[D", "\x7f", "\x1b\r"


@pytest.fixture
def shell(terminal, tmp_path):
    """At its first prompt, with two tables."""
    (tmp_path / "flights.csv").write_text("delay,Départ,dest city,order\n7,8,SFO,9\n")
    (tmp_path / "fleet.csv").write_text("seats,delivered\n180,1999\n")

    @contextmanager
    def start(**variables):
        with terminal("shell", "--format=json", "flights.csv", "fleet.csv", **variables) as screen:
            screen.expect("sluice> ")
            yield screen

    return start


def enter(screen, keys, answer):
    """Returns what came between the answer and the next prompt."""
    screen.type(keys + "\r")
    screen.expect(answer)
    return screen.expect("sluice> ")


def test_earlier_lines_of_a_statement_can_be_edited(shell):
    with shell() as screen:
        # The cursor keeps its column, which is past the end of the line above.
        enter(screen, f"select 1\r + 20 as n;{UP}{BACKSPACE}3{DOWN}", '[{"n":23}]')
        enter(screen, f"{UP}{LEFT * 6}{ALT_ENTER}+ 100", '[{"n":123}]')
        enter(screen, "select 'a;\rb' as s;", '[{"s":"a;\\nb"}]')


def test_history_outlasts_shells_that_run_together(shell, tmp_path):
    with shell() as first, shell() as second:
        enter(first, "select 'é\\'\ras a;", '[{"a":')
        enter(second, "select 2 as b;", '[{"b":2}]')
        enter(first, "select 3 as c;", '[{"c":3}]')
    assert (tmp_path / "history").stat().st_mode & 0o077 == 0
    with shell() as screen:
        enter(screen, UP * 2, '[{"b":2}]')
        enter(screen, UP * 4, '[{"a":"é\\\\"}]')
        enter(screen, "\x12as c", '[{"c":3}]')


@pytest.mark.parametrize("place", ["", "flights.csv/history"])
def test_history_needs_no_file(shell, tmp_path, place):
    with shell(SLUICE_HISTORY=place) as screen:
        enter(screen, "select 1 as n;", '[{"n":1}]')
        enter(screen, UP, '[{"n":1}]')
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("typed", "shown", "rest", "answer"),
    [
        ("from FLE", "et", ";", '[{"seats":180,'),
        ("select se", "ats", " from fleet;", '[{"seats":180}]'),
        ("from flights select del", "ay", ";", '[{"delay":7}]'),
        ("from flights select dé", "part", ";", '[{"Départ":8}]'),
        ("from flights select des", 'city"', ";", '[{"dest city":"SFO"}]'),
        ('from flights select "dest c', 'ity"', ";", '[{"dest city":"SFO"}]'),
        ("from flights select flights.or", 'der"', ";", '[{"order":9}]'),
        ("select del", "delay  delivered", "ay from flights;", '[{"delay":7}]'),
        ("from fl", "fleet  flights", "eet;", '[{"seats":180,'),
        ("select sq", "rt", "(4) as r;", '[{"r":2.0}]'),
        ("select 'se", "\a", "' as s;", '[{"s":"se"}]'),
    ],
)
def test_tab_completes_names(shell, typed, shown, rest, answer):
    with shell() as screen:
        screen.type(typed + "\t")
        screen.expect(shown)
        enter(screen, rest, answer)


def test_tab_completes_the_tables_shared_start_and_then_lists_them(shell):
    with shell() as screen:
        screen.type("select seats from flights cross join ")
        screen.expect("join ")
        screen.type("\t")
        screen.expect("fl")
        screen.type("\t")
        screen.expect("fleet  flights")
        enter(screen, "eet;", '[{"seats":180}]')


def test_tab_completes_a_views_columns(shell):
    with shell() as screen:
        enter(screen, "create view wide(places) as from fleet; select 1 as n;", '[{"n":1}]')
        screen.type("from wide select p\t")
        screen.expect("laces")
        enter(screen, ";", '[{"places":180}]')


def test_a_paste_keeps_its_tabs_and_letters_in_any_locale(shell):
    with shell(LC_ALL="C") as screen:
        enter(screen, "select\t'é\t語' as s\r\tfrom\tfleet;", '[{"s":"é\\t語"}]')


def test_the_timer_can_be_switched(shell):
    with shell() as screen:
        enter(screen, ".timer on", "\n")
        assert " ms on " in enter(screen, "select 1 as n;", '[{"n":1}]')
        enter(screen, ".timer off", "\n")
        assert " ms" not in enter(screen, "select 1 as n;", '[{"n":1}]')
        enter(screen, ".timer", "unknown command")


def test_signals_at_the_prompt(shell):
    with shell() as screen:
        screen.type("select 1 +\r2")
        screen.expect("2")
        for stale in (signal.SIGWINCH, signal.SIGCONT):
            time.sleep(0.2)
            screen.child.send_signal(stale)
            screen.expect("sluice> select 1 +")
        time.sleep(0.2)
        screen.child.send_signal(signal.SIGINT)
        screen.expect("sluice> ")
        enter(screen, "select 5 as n;", '[{"n":5}]')
        screen.type(".quit\r")
        assert screen.child.wait(60) == 0
        assert termios.tcgetattr(screen.descriptor)[3] & termios.ECHO


def test_the_shell_reads_plain_lines_without_libedit(terminal):
    with terminal("shell", "--format=json", SLUICE_LIBEDIT_LIBRARY="absent.so") as screen:
        screen.expect("notice: there is no line editing")
        screen.type("select 1\n")
        screen.expect("...> ")
        enter(screen, "as n;", '[{"n":1}]')
