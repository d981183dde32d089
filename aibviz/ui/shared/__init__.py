"""What the pages share: settings, boards, the frame of a running page, and uploads."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
