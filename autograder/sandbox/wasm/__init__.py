"""The `wasm` back end: a child is Pyodide, in a Deno process that may only read its own runtime.

`image`, `launcher` and `process` are the grader's side, and work alike on every system.
The JavaScript files and the other modules run on the untrusted side.
"""
