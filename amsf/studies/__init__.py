"""The paper's four studies: their numbers, and their figures."""
