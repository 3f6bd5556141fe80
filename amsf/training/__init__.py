"""Trains a model from a corpus: one file a phase, with the losses, presets and loop that they share."""
