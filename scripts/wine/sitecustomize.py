"""Wine 8 lacks CopyFile2. Without it, `shutil` copies files by itself."""

import _winapi

vars(_winapi).pop("CopyFile2", None)
