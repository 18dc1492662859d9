"""Gradescope's autograder.

`package` and `requirements` write the zip, on the instructor's machine. The rest runs on
Gradescope, where only what grading needs is installed.
"""
