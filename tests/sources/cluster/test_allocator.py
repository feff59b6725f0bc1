from types import SimpleNamespace

from betahat.sources.cluster import allocator


def test_the_last_holder_puts_the_workers_settings_back(monkeypatch):
    settings, own = {}, {allocator._TRIM: 65536, allocator._MMAP: 131072}
    library = SimpleNamespace(mallopt=settings.__setitem__)
    monkeypatch.setattr(allocator, "ctypes", SimpleNamespace(CDLL=lambda name: library))
    monkeypatch.setattr(allocator, "_own_settings", lambda: own)
    with allocator.reusing_memory():
        with allocator.reusing_memory():
            pass
        assert settings == allocator._ROOMY
    assert settings == own
