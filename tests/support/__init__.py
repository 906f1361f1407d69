"""What the end-to-end tests share."""

import pytest

pytest.register_assert_rewrite("tests.support.binary", "tests.support.container")
