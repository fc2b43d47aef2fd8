"""``python -m synfire_brian`` is the ``synfire`` command."""

from .cli import main

main()
