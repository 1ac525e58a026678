import pytest

from support import penwatch


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """Gives the shipped models' repository for a target."""
    folder = tmp_path_factory.mktemp("exported")

    def repository(target):
        if not (folder / target).exists():
            penwatch("export", "--target", target, "--out", folder / target)
        return folder / target

    return repository
