"""Stops commands by signals, and fails their writes, at random moments; then checks what is left.

python tests/cli/chaos.py N runs N trials. Each command is a fork of this process, which saves
importing and compiling. A moment is a count of Ladle's own calls, so a seed gives the same trials.
"""

import errno
import os
import random
import re
import shlex
import shutil
import signal
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import samples

import ladle
from ladle.cli import main
from ladle.readers.manifest import MANIFEST
from ladle.training import loop

SOURCE = str(Path(ladle.__file__).parent)
RESULTS = ["topics.csv", "documents.csv", "report.html"]
COMMANDS = {
    "train": "train texts.csv -k 4 --sweeps 60 --starts 2 --seed 1 -o out --force",
    "resume": "resume out/model.ladle --sweeps 60",
    "refine": "refine first/model.ladle --merge 0,1 --split 2 --drop-words oven -o out --force",
}
FAULTS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "twice", "full disk", "one write", "open file"]


def call(line):
    sys.argv = ["ladle", *shlex.split(line), "--jobs", "1"]
    try:
        main()
    except SystemExit as stopped:
        return stopped.code or 0


def forked(line, prepare=lambda: None, finish=lambda: None):
    """The exit status and the messages."""
    if not (child := os.fork()):
        status = 1
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.dup2(os.open("messages", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
            prepare()
            status = call(line)
            finish()
        except KeyboardInterrupt:  # before main had begun, or after its end
            status = 130
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), Path("messages").read_text()


class Clock:
    """Counts calls made by Ladle's code, and acts at one of them."""

    def __init__(self, moment=None, act=None, folders=""):
        self.count, self.moment, self.act = 0, moment, act
        self.folders = tuple(f"{SOURCE}/{folder}" for folder in folders.split(" "))

    def __call__(self, frame, event, _):
        if event in ("call", "c_call") and frame.f_code.co_filename.startswith(self.folders):
            self.count += 1
            if self.count == self.moment:
                self.act()


def plant(fault, moment, folders, draw):
    if fault.startswith("SIG"):
        sys.setprofile(Clock(moment, lambda: signal.raise_signal(getattr(signal, fault)), folders))
    elif fault == "twice":  # the second comes while the first is being answered
        second = Clock(draw.randrange(1, 300), lambda: signal.raise_signal(signal.SIGINT))
        sys.setprofile(
            Clock(moment, lambda: (sys.settrace(second), signal.raise_signal(2)), folders)
        )
    else:
        name, code = ("replace", errno.EACCES) if fault == "open file" else ("fsync", errno.ENOSPC)
        real, numbers, first = getattr(os, name), iter(range(10**6)), draw.randrange(7)

        def failing(*arguments):
            number = next(numbers)
            if number == first or (number > first and fault == "full disk"):
                raise OSError(code, os.strerror(code))
            return real(*arguments)

        setattr(os, name, failing)


def state(folder):
    return {name: Path(folder, name).read_bytes() for name in ["model.ladle", *RESULTS]}


def reset():
    shutil.rmtree("out", ignore_errors=True)
    shutil.copytree("first", "out")


def trial(line, fault, moment, folders, draw, expected):
    reset()
    status, said = forked(line, lambda: plant(fault, moment, folders, draw))
    assert "Traceback" not in said and status != 1, said
    earlier, now = state("first"), state("out")
    ladle.load("out/model.ladle")
    is_moved = now["model.ladle"] != earlier["model.ladle"]
    behind = [name for name in RESULTS if now[name] != expected[name]]
    assert all(now[name] == earlier[name] for name in behind), "a result is neither old nor new"
    assert is_moved or now == earlier, "the results are ahead of the model"
    assert status or not behind, "it claimed success"
    if is_moved and behind and fault != "SIGKILL":
        assert all(name in said.partition("Stale")[2] for name in behind), said
    if elsewhere := re.search(r"saved elsewhere. Go on with: ladle resume (\S+)", said):
        shutil.move(elsewhere[1], "out/model.ladle")
    status, said = forked("resume out/model.ladle" if is_moved or elsewhere else line)
    assert status == 0, said
    assert state("out") == expected, "going on gave another result"
    assert [name for name in os.listdir("out") if name[0] == "."] == [MANIFEST], os.listdir("out")
    return "went on" if is_moved or elsewhere else "began again"


def run(n_trials, seed=0):
    samples.write_table("texts.csv")
    loop.CHECKPOINT_SECONDS = 0
    with open(os.devnull, "w") as sys.stdout:
        call("train texts.csv -k 3 --sweeps 40 --starts 2 -o first --quiet")
    sys.stdout = sys.__stdout__
    expected, lengths, outcomes = {}, {}, Counter()
    # Most calls only read or draw the report, so some trials count those that train and save.
    scopes = [
        "",
        "training sampling",
        "storage/atomic runs/folder runs/results runs/locks runtime/signals",
    ]
    for name, line in COMMANDS.items():
        for folders in scopes:
            reset()
            clock = Clock(folders=folders)
            forked(line, partial(sys.setprofile, clock), partial(note_count, clock))
            expected[name], lengths[name, folders] = state("out"), int(Path("count").read_text())
    for number in range(n_trials):
        draw = random.Random(f"{seed} {number}")
        name, fault, folders = list(COMMANDS)[number % 3], FAULTS[number % 8], draw.choice(scopes)
        moment = draw.randrange(1, lengths[name, folders])
        try:
            outcomes[trial(COMMANDS[name], fault, moment, folders, draw, expected[name])] += 1
        except AssertionError as error:
            print(f"Trial {number} ({name}, {fault}, call {moment} in {folders!r}): {error}")
            outcomes["failed"] += 1
    print(dict(outcomes))
    return outcomes["failed"]


def note_count(clock):
    Path("count").write_text(str(clock.count))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        os.chdir(tempfile.tempdir)
        sys.exit(run(*map(int, sys.argv[1:])))
