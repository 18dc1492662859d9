"""Collect from Canvas, and send grades and feedback back, through its API."""
