"""From a text to its rewrite: reading, masking, the decoders, and the result."""
