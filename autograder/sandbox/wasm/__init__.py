"""The `wasm` back end: a child is Pyodide, in a Deno process that may only read its own runtime.

`deno`, `image`, `launcher`, `pipes` and `process` are the grader's side, alike on every system.
The JavaScript files and the other modules run on the untrusted side.
"""
