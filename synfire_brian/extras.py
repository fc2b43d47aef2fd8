"""Libraries that are installed only on request."""

import importlib
from typing import Any

from .errors import SynfireError


class MissingExtraError(SynfireError, ImportError):
    """An optional library is not installed."""


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """Return an optional library, or say which of the package's extras brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f"pip install 'synfire-brian[{extra}]'"
        raise MissingExtraError(f"{purpose} needs {module} ({error}); run: {advice}") from None
