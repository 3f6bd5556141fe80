"""Chooses where to compute, and in what precision."""

import threading
import warnings
from contextlib import AbstractContextManager, nullcontext
from functools import cache

import torch

from amsf.errors import AMSFError

_mps_lock = threading.RLock()


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or else the best one present: CUDA, MPS, the CPU."""
    if str(name) == "cpu":
        return torch.device("cpu")
    # MPS has had embedding_bag and unique(dim=) since torch 2.10.
    present = {"cuda": _cuda_works(), "mps": torch.backends.mps.is_available() and torch.__version__ >= "2.10"}
    usable = [*(kind for kind, found in present.items() if found), "cpu"]
    try:
        device = torch.device(name or usable[0])
    except RuntimeError:
        raise AMSFError(f"{name!r} is not a device. This machine has: {', '.join(usable)}.") from None
    if device.type not in usable or (device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()):
        raise AMSFError(f"Device {name!r} is not available. This machine has: {', '.join(usable)}.")
    if device.type == "cuda":
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, and nearly every batch has its own
    return device


@cache
def _cuda_works() -> bool:
    if not torch.cuda.is_available():
        return False
    try:
        torch.ones(1, device="cuda").add_(1)
    except RuntimeError as error:  # as on a V100 or a GTX 10xx, for which current builds have no kernels
        cause = str(error).partition("\n")[0]
        warnings.warn(f"This build of torch cannot use the GPU ({cause}), so AMSF uses the CPU.", stacklevel=1)
        return False
    return True


def one_thread_if_needed(device: torch.device) -> AbstractContextManager[object]:
    """Two threads on MPS at once abort the process."""
    return _mps_lock if device.type == "mps" else nullcontext()


def half_precision(device: torch.device, training: bool) -> torch.dtype | None:
    """The 16-bit type that pays on this device, if any."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "cpu" and training:
        # Emulated bf16 is far slower than fp32. Transfer uses int8 instead: see runtime/.
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
        return torch.bfloat16 if native else None
    return None


def mixed_precision(device: torch.device, training: bool) -> torch.autocast:
    dtype = half_precision(device, training)
    return torch.autocast("cuda" if device.type == "cuda" else "cpu", dtype=dtype, enabled=dtype is not None)
