"""The `howdah` command: it parses, calls the library, and prints."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

from howdah.errors import HowdahError
from howdah.machine import STOP_SIGNALS, prepare_streams
from howdah.output import printable


class Interrupted(BaseException):
    """Unwinds the stack, so that unfinished files are removed. Click would swallow a KeyboardInterrupt."""

    @property
    def status(self) -> int:
        """What a shell gives for a process that the signal has ended."""
        return 128 + int(self.args[0])


class WithoutPandas:
    """Arrow imports pandas wherever it is installed, which takes longer than most training."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas" and "pyspark" not in sys.modules:
            raise ModuleNotFoundError("The howdah command does without pandas.", name=name)


def main() -> None:
    _start_quickly()
    prepare_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that lacks a label's letters still gets the rest
        sys.stdout.reconfigure(errors="backslashreplace")
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    try:
        from howdah.cli.app import app

        # Click would expand * and $NAME in every argument on Windows, even in a text. Inputs expand their own patterns.
        app(prog_name="howdah", windows_expand_args=False)
    except HowdahError as error:
        _fail(str(error))
    except Interrupted as interruption:
        _fail("Interrupted. No file was left half written.", interruption.status)
    except MemoryError:
        _fail("Out of memory. In training, give a lower --memory or --ngrams.")
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
    finally:
        gc.freeze()  # or Python would search all objects for garbage on its way out


def _start_quickly() -> None:
    # Howdah runs its own threads, and OpenBLAS would spin up one more for each core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own would take fresh pages beside NumPy's
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    sys.meta_path.insert(0, WithoutPandas())


def _interrupt(number: int, _: object) -> NoReturn:
    raise Interrupted(number)


def _fail(message: str, status: int = 1) -> NoReturn:
    print(f"howdah: {printable(message)}", file=sys.stderr)
    sys.exit(status)
