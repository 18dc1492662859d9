"""Runs in the browser's kernel before the first cell. It leaves no name among the student's."""


def _prepare_the_shell() -> None:
    from typing import Any

    from IPython import get_ipython
    from IPython.display import display

    shell: Any = get_ipython()
    run_cell = shell.run_cell

    def run_cell_with_its_id(*args: Any, **kwargs: Any) -> Any:
        """JupyterLite drops the id, by which the checks notice that a function was renamed."""
        kwargs.setdefault("cell_id", shell.kernel.get_parent()["metadata"].get("cellId"))
        return run_cell(*args, **kwargs)

    def on_a_missing_module(shell: Any, kind: Any, error: Any, trace: Any, **more: Any) -> None:
        """A plot that cannot be drawn must not keep Run All from reaching the checks below it."""
        if (error.name or "").partition(".")[0] != "matplotlib":
            shell.showtraceback((kind, error, trace), **more)
            return
        said = (
            "… Nothing in this cell from the import onwards was run: matplotlib could not be "
            "fetched.\nReload the page to try again. Your code is kept, and is handed in."
        )
        display({"text/plain": said}, raw=True)  # a marker would take printed text for the answer

    shell.run_cell = run_cell_with_its_id
    shell.set_custom_exc((ModuleNotFoundError,), on_a_missing_module)


_prepare_the_shell()
del _prepare_the_shell
