"""Brian2, borrowed without disturbing the program around us.

The rest of the package takes Brian2 from here, and only when it needs it.
"""

import gc
import importlib
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..errors import SpecificationError, SynfireError
from .kernel import UnsupportedError


def _import_brian2() -> Any:
    with ExitStack() as restore:
        # Brian2's hook would blame Brian2 for every later exception.
        restore.callback(setattr, sys, "excepthook", sys.excepthook)
        if gc.isenabled():  # collecting takes a fifth of this import's time, and finds little
            restore.callback(gc.enable)
            gc.disable()
        if threading.current_thread() is not threading.main_thread():
            # It also sets a signal handler, which Python allows in the main thread alone.
            from unittest import mock

            restore.enter_context(mock.patch("signal.signal"))
        return importlib.import_module("brian2")


b2 = _import_brian2()
_devices: Any = importlib.import_module("brian2.devices.device")
_device_lock = threading.RLock()


@contextmanager
def own_device(device: Any = None) -> Iterator[Any]:
    """Make `device` (by default the runtime one) active for a while.

    ``set_device`` would rewrite the options and the clock of the user's device on the way back.
    """
    with _device_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # from Brian2's use of pyparsing
        users_device = _devices.active_device
        _devices.active_device = device or _devices.runtime_device
        try:
            if _devices.active_device.defaultclock is None:
                _devices.active_device.activate(build_on_run=False)
            yield _devices.active_device
        finally:
            _devices.active_device = users_device


@contextmanager
def blamed_on(subject: str) -> Iterator[None]:
    """Turn whatever Brian2 raises about a user's equations into one line that names `subject`."""
    try:
        yield
    except UnsupportedError:
        raise
    except SynfireError as error:
        raise SpecificationError(f"{subject}: {error}") from None
    except Exception as error:  # Brian2 and SymPy raise a dozen unrelated types
        cause = error.__cause__ if isinstance(error, b2.BrianObjectException) else error
        message = cause.args[0] if isinstance(cause, KeyError) else cause
        raise SpecificationError(f"{subject}: {' '.join(str(message).split())}") from None


@contextmanager
def quick_exprel() -> Iterator[None]:
    """Let NumPy code call SciPy's exprel.

    Brian2's own prepares an error message at each call, which takes most of the time of
    Hodgkin-Huxley cells.
    """
    from scipy.special import exprel

    function = b2.DEFAULT_FUNCTIONS["exprel"]
    usual = function.implementations
    function.implementations = type(usual)(function)
    try:
        function.implementations.add_implementation("numpy", exprel)
        yield
    finally:
        function.implementations = usual


def never_run(*objects: Any) -> None:
    """Keep Brian2 from warning, when they are collected, about objects made only to be read."""
    for each in objects:
        each._network = "never run"
        never_run(*each.contained_objects)
