import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """No test sees the verdicts of another, or the user's settings."""
    monkeypatch.setenv("VERIF_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.delenv("VERIF_OPT_TOOL", raising=False)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
