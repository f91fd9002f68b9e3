import shlex
import sys
from pathlib import Path

import pytest

from install_support import User


@pytest.fixture
def user(tmp_path, home, monkeypatch):
    """Their HOME has a space, a quote and an accent, and their profile puts devflow on PATH."""
    user = User(tmp_path / "Zoë O'Neil")
    monkeypatch.setenv("HOME", str(user.path))
    monkeypatch.setenv("SHELL", "/bin/sh")
    return user.write({".profile": f"PATH={shlex.quote(str(Path(sys.executable).parent))}:$PATH\n"})
