"""The paper's human study (Table 2): rounds of blind ratings, and their summary."""
