import pytest

pytest.register_assert_rewrite("support")

from support.frameworks import gtest  # noqa: E402, F401
from support.sandbox import Sandbox  # noqa: E402
from support.service_fixtures import (  # noqa: E402, F401
    actions,
    gitea,
    hub,
    jenkins,
    object_format,
    service,
    site,
    team,
)


@pytest.fixture
def box(tmp_path):
    sandbox = Sandbox(tmp_path.resolve())
    yield sandbox
    sandbox.close()
