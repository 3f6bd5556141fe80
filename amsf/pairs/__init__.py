"""Where the editor's example pairs come from. Only training imports this."""
