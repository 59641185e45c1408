from kpe_core.storage.cache import Cache


def test_the_cache_is_shown_and_cleared_and_the_user_s_data_stays(kpe, tmp_path, monkeypatch):
    def sizes(*flags):
        status, output, _ = kpe("cache", *flags)
        assert status == 0
        return {kind: size for kind, size, *_ in map(str.split, output.splitlines()[3:]) if float(size)}

    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    assert sizes() == {}
    Cache("states").put("key", bytes(2_000_000))
    for name in ("cache/sources/inspec/1.abstr", "cache/predictions/1", "data/sweeps/run.npz"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(bytes(500_000))
    assert sizes() == {"states": "2.0", "predictions": "0.5", "sources": "0.5"}
    assert sizes("--clear", "states") == {"predictions": "0.5", "sources": "0.5"}
    assert sizes("--clear") == {}
    assert (tmp_path / "data/sweeps/run.npz").exists()
