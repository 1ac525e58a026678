import pytest

from penwatch.storage.store import Store
from penwatch.welfare.service import WelfareService


@pytest.fixture
def welfare(tmp_path):
    with Store(tmp_path) as store:
        yield WelfareService(store)
