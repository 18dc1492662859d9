"""One module of figures for each week.

They take the student's functions as arguments and hold no answers.
"""
