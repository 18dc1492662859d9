"""Install Python from conda-forge: `get_python.py VERSION FOLDER`. The image's Python runs this."""

import asyncio
import os
import sys

import rattler


async def install(version: str, folder: str) -> None:
    wanted = [f"python {version}.*", "pip"]
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=system)
    await rattler.install(packages, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
    os._exit(0)  # rattler's threads now and then abort an orderly exit
