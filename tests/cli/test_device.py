import pytest

COMMANDS = ["assess", "billboard attack", "billboard study", "harden run", "test", "train driver"]


@pytest.mark.parametrize("command", COMMANDS)
def test_cuda_is_refused_without_a_gpu_before_anything_is_written(
    skidpad, tmp_path, monkeypatch, command
):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    error = skidpad(*command.split(), "--device", "cuda", "--out", "new.onnx", expect=2).err
    assert '--device = "cuda"' in error
    assert "GPU" in error
    assert not list(tmp_path.iterdir())
