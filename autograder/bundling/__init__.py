"""Make a week's bundle, from a losslab lesson or from any nbgrader assignment.

Nothing that uses a bundle asks which of the two it came from.
"""
