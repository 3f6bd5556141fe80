"""The networks: discriminator, gate and filler, over one shared backbone."""
