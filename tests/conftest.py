import pytest

pytest.register_assert_rewrite("snapshot")
pytest_plugins = ["browser_fixtures"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, with a space in its path."""
    path = tmp_path / "my games"
    path.mkdir()
    monkeypatch.chdir(path)
    return path
