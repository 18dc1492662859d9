"""The open gradebook. Each use first takes in what has happened outside it, and ends by logging."""
