"""A worker process: runs one pickled call after another, until its input ends."""

import ctypes
import os
import pickle
import signal
import sys
import traceback

from newscrawler.errors import Refused

_PR_SET_PDEATHSIG = 1


def serve(parent_id: int) -> None:
    # Ctrl-C and a service manager signal the whole group. The crawl decides when its workers end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform == "linux":
        # The end of the input is only noticed between calls; this also ends a call that hangs.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent_id:
            return
    # A library that prints must not write into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while True:
        try:
            call = pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            return
        reply: tuple[object, Exception | None]
        try:
            reply = call(), None
        except Refused as refusal:
            reply = None, refusal
        except Exception:
            reply = None, RuntimeError(traceback.format_exc())
        replies.write(pickle.dumps(reply))
        replies.flush()
        del call, reply


if __name__ == "__main__":
    serve(int(sys.argv[1]))
