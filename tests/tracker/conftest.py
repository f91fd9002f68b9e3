from tracker_support import machine

__all__ = ["machine"]
