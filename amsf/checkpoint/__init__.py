"""Models on disk, in every format that a release has saved."""
