"""Chooses where to compute, and in what precision."""

import torch

from amsf.errors import AMSFError


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or else the best one present: CUDA, MPS, the CPU."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [kind for kind, found in present.items() if found]
    try:
        device = torch.device(name or usable[0])
    except RuntimeError:
        raise AMSFError(f"{name!r} is not a device. This machine has: {', '.join(usable)}.") from None
    if device.type not in usable or (device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()):
        raise AMSFError(f"Device {name!r} is not available. This machine has: {', '.join(usable)}.")
    return device


def half_precision(device: torch.device, training: bool) -> torch.dtype | None:
    """The 16-bit type that pays on this device, if any."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "cpu" and training:
        # Emulated bf16 is far slower than fp32. Transfer uses int8 instead: see backbones/int8.py.
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
        return torch.bfloat16 if native else None
    return None


def mixed_precision(device: torch.device, training: bool) -> torch.autocast:
    dtype = half_precision(device, training)
    return torch.autocast("cuda" if device.type == "cuda" else "cpu", dtype=dtype, enabled=dtype is not None)
