"""Get a week to students."""
