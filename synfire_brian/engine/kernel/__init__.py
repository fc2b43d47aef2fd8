"""The fused kernel: Brian2's statements in one vectorised C++ template, compiled and loaded."""


class UnsupportedError(Exception):
    """The kernel cannot run this wiring here. The message says why."""
