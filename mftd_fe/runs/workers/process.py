"""The program of a worker process: warm up, then run jobs until its supervisor goes."""

import ctypes
import pkgutil
import signal
import sys
import traceback
from multiprocessing.connection import Connection

from mftd_fe.errors import InputError

PR_SET_PDEATHSIG = 1


def serve(connection: Connection, warm_ups: list[str]) -> None:
    """A message is a list of jobs, each answered by its outcome, or else the context for the jobs that follow."""
    context = None
    try:
        for name in warm_ups:
            pkgutil.resolve_name(name)()
        while True:
            message = connection.recv()
            if isinstance(message, list):
                for job in message:
                    connection.send(job.run(context))
            else:
                context = message
    except Exception as error:
        if isinstance(error, InputError | OSError):
            connection.send(error)
        else:
            connection.send(ChildProcessError(f"a task failed, which is a bug:\n{traceback.format_exc().rstrip()}"))
        # Stay, so that the supervisor reads this error and does not find a crash.
        while True:
            connection.recv_bytes()


if __name__ == "__main__":
    # The kernel does this, since a solver that hangs holds the GIL and no thread of ours could.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    # A queue signals every process of a job, and it is the supervisor that decides what to do.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        serve(Connection(int(sys.argv[1])), sys.argv[2:])
    except (EOFError, ConnectionError):
        sys.exit()
