"""The command `diachrony`: one subcommand for each verb of the library, with the same options and defaults."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from diachrony.errors import DiachronyError
lazy from diachrony.cli.commands import application
lazy from diachrony.cli.printing import printable
lazy from diachrony.corpus.executor import stop_workers


def run() -> int:
    """The whole life of the command's process. Workers are not waited for, and a late Ctrl-C has nothing to stop."""
    try:
        return main(sys.argv[1:])
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        stop_workers()
        # On its way out, Python searches the libraries' objects for garbage, for up to a second. PyTorch's bindings
        # report a leak unless it does.
        if "torch" not in sys.modules:
            gc.freeze()


def main(arguments: Sequence[str]) -> int:
    try:
        application(arguments[0] if arguments else "")(arguments)
    except DiachronyError as error:
        return _fail(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _fail(
            f"{error.filename or 'A file'} could not be read or written: {error.strerror or error}. Finished work is "
            "kept."
        )
    except MemoryError:
        return _fail("There is not enough memory. Finished work is kept. Try fewer --workers, or a part of the corpus.")
    except KeyboardInterrupt:
        return _fail("Stopped. Finished work is kept, and the same command goes on from there.", 130)
    return 0


def _fail(message: str, status: int = 1) -> int:
    print(f"diachrony: {printable(message)}", file=sys.stderr)
    return status
