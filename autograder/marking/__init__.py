"""Marks from people: pages and sheets for marking by question, and overrides."""
