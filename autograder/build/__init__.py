"""Turn `source` into a solved master in `solutions` and a student's copy in `notebooks`."""
