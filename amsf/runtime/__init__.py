"""Runs finished networks on a CPU through ONNX Runtime, in 8-bit integers. Training and GPUs use torch."""
