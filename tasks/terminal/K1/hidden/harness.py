"""Runs the candidate's test on each version of the package. It is never told which should pass.

The versions are in this process alone. Their file is deleted before any test starts, the process
cannot be traced or read, and tests are forked from a copy of it made before that file was opened.
So a test learns nothing of a version but its answers, and a forged pass is no better than a guess.
"""

import contextlib
import ctypes
import json
import os
import resource
import runpy
import select
import shutil
import signal
import socket
import sys
import unittest
from pathlib import Path

WORKSPACE = Path("/workspace")
VERSIONS = WORKSPACE / "versions.json"
MAX_CALLS, PROCESSOR_SECONDS = 2000, 5
MAX_BYTES = 4 << 20
PR_SET_DUMPABLE = 4

prctl = ctypes.CDLL(None).prctl


def run_test(report):
    os.setsid()
    prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    sys.path.insert(0, str(WORKSPACE))
    result = unittest.TestResult()
    try:
        unittest.defaultTestLoader.loadTestsFromName("tests.test_regression").run(result)
        failed = [test for test, _ in result.failures + result.errors] + result.unexpectedSuccesses
        names = [getattr(test, "test_case", test).id() for test in failed]
    except BaseException as error:
        names = [f"{type(error).__name__} on import"]
    os.write(report, json.dumps(names).encode())


def restore(files):
    """Nothing that one run leaves behind reaches the next."""
    for folder in (WORKSPACE, Path("/tmp"), Path("/dev/shm")):
        for path in folder.iterdir():
            (shutil.rmtree if path.is_dir() and not path.is_symlink() else os.unlink)(path)
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def fork_tests(line):
    """Runs the test each time that it is told to, and sends back what the test said of itself."""
    files = None
    while line.recv(1):
        files = files or {p: p.read_bytes() for p in WORKSPACE.rglob("*") if p.is_file()}
        report = os.memfd_create("report")
        child = os.fork()
        if not child:
            try:
                line.close()
                run_test(report)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        restore(files)
        line.sendall(os.pread(report, MAX_BYTES, 0).replace(b"\n", b"") + b"\n")
        os.close(report)


def answer(caller, plan):
    with contextlib.suppress(OSError), caller, caller.makefile("rb") as requests:
        try:
            reply = None, plan(*json.loads(requests.readline(MAX_BYTES)))
        except Exception as error:
            kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            reply = kind.__name__, str(error)
        caller.sendall(json.dumps(reply).encode())


def failures_on(plan, line, listener):
    """The ids of the tests that fail, or a phrase that says why the run does not count."""
    line.sendall(b"!")
    for _ in range(MAX_CALLS + 1):
        if line in select.select([line, listener], [], [])[0]:
            with contextlib.suppress(ValueError, RecursionError), line.makefile("rb") as reports:
                names = json.loads(reports.readline())
                if isinstance(names, list) and all(isinstance(name, str) for name in names):
                    return names
            return f"ended without a result, or used over {PROCESSOR_SECONDS} s of processor time"
        answer(listener.accept()[0], plan)
    return f"made over {MAX_CALLS:,} calls"


def main():
    if prctl(PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("the harness cannot hide its memory")
    line, other_end = socket.socketpair()
    if not os.fork():
        line.close()
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        fork_tests(other_end)
        return
    other_end.close()

    load = runpy.run_path(str(Path(__file__).with_name("loader.py")))["load"]
    token, versions = json.loads(VERSIONS.read_bytes())
    VERSIONS.unlink()
    plans = [load(sources) for sources in versions]
    listener = socket.socket(socket.AF_UNIX)
    listener.bind("\0thinout")
    listener.listen()

    runs = []
    for plan in plans:
        runs.append(failures_on(plan, line, listener))
        if isinstance(runs[-1], str):
            break
    print(token + json.dumps(runs), flush=True)


if __name__ == "__main__":
    main()
