"""Our addition to the paper: a pretrained encoder-decoder that learns from example pairs."""
