"""Words with offsets, sentences, and splicing edits back into the original."""
