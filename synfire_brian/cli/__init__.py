"""The ``synfire`` command. Each command imports what it needs when it runs, to start quickly."""

from .app import main

__all__ = ["main"]
