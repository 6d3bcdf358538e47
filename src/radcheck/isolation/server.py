"""A fresh interpreter that has seen no case. It forks a child on request, or else is the child."""

import gc
import os
import shutil
import signal
import socket
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import IO

from radcheck.isolation.child import serve
from radcheck.isolation.confinement import Confinement
from radcheck.isolation.wire import read_request, send_reply


def main() -> None:
    """The argument, if any, is a socket over which each child's two pipes arrive."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    confinement = Confinement(read_request(requests))
    try:
        if sys.argv[1:]:
            _fork_on_request(confinement, socket.socket(fileno=int(sys.argv[1])), requests, replies)
        else:
            _preload(read_request(requests))
            serve(confinement, requests, replies)
    except (EOFError, BrokenPipeError):
        # The judge has gone, and may have had no chance to tidy up.
        if sys.argv[1:]:
            shutil.rmtree(confinement.terms.folder, ignore_errors=True)
    finally:
        if sys.exception() is None:
            os._exit(0)


def _fork_on_request(
    confinement: Confinement, pipes: socket.socket, requests: IO[bytes], replies: IO[bytes]
) -> None:
    while True:
        _preload(read_request(requests))
        reading, writing = socket.recv_fds(pipes, 1, 2)[1]
        if not (child := os.fork()):
            try:
                os.setsid()
                for inherited in (pipes, requests, replies):
                    inherited.close()
                serve(confinement, os.fdopen(reading, "rb"), os.fdopen(writing, "wb"))
            finally:
                os._exit(1)
        os.close(reading)
        os.close(writing)
        try:
            send_reply(replies, {"pid": child})
            read_request(requests)
        finally:
            for kill in (os.kill, os.killpg):
                with suppress(ProcessLookupError):
                    kill(child, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        send_reply(replies, {"status": status})


def _preload(libraries: Iterable[str]) -> None:
    """Off the student's clock, and once for a whole class."""
    # NumPy imports these on first use, which for a small solution is most of its time.
    for name in ("numpy.random", "numpy.ma", "resource", *libraries):
        with suppress(ImportError):
            import_module(name)
    # The collector would otherwise touch, and so copy, every page that a child inherits.
    gc.freeze()


if __name__ == "__main__":
    main()
