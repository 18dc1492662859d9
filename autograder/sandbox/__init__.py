"""Run students' code apart from the grader.

`warm`, `confine`, `jail`, `child` and `shell` run on the untrusted side. They import nothing
that knows an answer. `confine` and `jail` share `folders`, `limits` and `system_calls`.

`launch`, `process`, `replies` and `session` are the grader's side. They believe nothing that
comes back.
"""
