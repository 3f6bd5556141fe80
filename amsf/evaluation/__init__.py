"""Scores any system's outputs: style, content, fluency, and all three at once."""
