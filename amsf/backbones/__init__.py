"""The pretrained models that the networks adapt."""
