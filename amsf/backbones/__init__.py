"""Pretrained models: loading them, and running them fast."""
