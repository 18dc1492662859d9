"""Call a function, compare what comes back, and name the mistake.

The notebook and the grader share it.
"""
