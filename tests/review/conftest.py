import shutil

import pytest

from review_support import committed
from support import Folder

_template = []


@pytest.fixture
def project(folder, tmp_path_factory):
    """A copy of the committed project, which is made once."""
    if not _template:
        _template.append(committed(Folder(tmp_path_factory.mktemp("project"))))
    shutil.copytree(_template[0].path, folder.path, dirs_exist_ok=True)
    return folder
