"""A lecture as slides: `passages` reads it with its marks, and `deck` makes the page."""
