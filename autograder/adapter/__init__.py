"""Every patch of nbgrader, and every read and write of its tables. Those are a view of our facts.

`tests/adapter/test_adapter.py` fails when nbgrader changes anything that this package relies on.
"""
