"""The facts of a term, where they are kept, and the pure functions that follow from them."""
