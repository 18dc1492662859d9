import os

from classroom import ENVIRONMENT

os.environ["PATH"] = ENVIRONMENT["PATH"]  # nbgrader starts `alembic` by name
# JupyterLite needs a download, and is slow to build. tests/lite switches it on again.
os.environ["LOSSLAB_NO_LITE"] = ENVIRONMENT["LOSSLAB_NO_LITE"] = "1"
