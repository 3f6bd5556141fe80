"""Runs a text through the gate and either decoder, and makes a result of it."""
