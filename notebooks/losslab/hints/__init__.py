"""The later stages of a hint: the smallest failing input, and the line to look at."""
