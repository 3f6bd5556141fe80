"""The paper: its discriminator, gate and filler, their losses, their training, and its decoder."""
