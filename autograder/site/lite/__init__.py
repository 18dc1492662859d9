"""Work in the browser: JupyterLite, and the buttons that lead to it."""
