"""Running circuits on Boolean or spiking cells, and checking what they compute."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
