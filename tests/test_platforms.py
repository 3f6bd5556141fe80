"""Platforms that the tests cannot have, each against a stand-in."""

import io
import sys
import threading

import pytest
import torch

from amsf import devices
from amsf.cli import main


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    devices._cuda_works.cache_clear()
    yield
    devices._cuda_works.cache_clear()


def test_a_gpu_with_no_kernels_gives_way_to_the_cpu(gpu, monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice")

    monkeypatch.setattr(torch, "ones", no_kernel)
    with pytest.warns(UserWarning, match=r"no kernel image is available\), so AMSF uses the CPU"):
        assert devices.choose_device().type == "cpu"


def test_cudnn_attention_is_off_on_a_gpu(gpu, monkeypatch):
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.zeros(1))
    torch.backends.cuda.enable_cudnn_sdp(True)
    assert devices.choose_device().type == "cuda" and not torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize(("kind", "enters"), [("mps", False), ("cpu", True)])
def test_only_one_thread_at_a_time_uses_mps(kind, enters):
    entered = threading.Event()

    def use():
        with devices.one_thread_if_needed(torch.device(kind)):
            entered.set()

    with devices.one_thread_if_needed(torch.device(kind)):
        threading.Thread(target=use).start()
        assert entered.wait(30 if enters else 0.3) == enters
    assert entered.wait(30)


def test_output_redirected_in_a_windows_code_page_is_utf8(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252"))
    assert main(["transfer", "We met α at noon 🕛", "--decoder", "paper"]) == 0
    assert written.getvalue().decode().strip() == "We met α at noon 🕛"
