"""Rewrites a column of a table. The Batch tab, `amsf batch` and the `/batch` route all run this."""
