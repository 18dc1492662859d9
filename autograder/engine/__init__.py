"""Grade a class: choose what is stale, run it in a pool of workers, and record the results."""
