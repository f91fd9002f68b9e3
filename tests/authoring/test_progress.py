import io
import sys
import time

from mdsc.cli import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_only_a_slow_build_shows_progress(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", 60)
    with progress.progress_bar() as advance:
        advance(1, 2)
    assert terminal.getvalue() == ""

    with progress.progress_bar(since=time.monotonic() - 60) as advance:
        advance(500, 2000)
        for _ in range(3000):
            if "500 of 2,000 outputs" in terminal.getvalue():
                break
            time.sleep(0.01)
    assert "500 of 2,000 outputs" in terminal.getvalue()
