"""Start something new: a course folder, or a week from the example in `week/`."""
