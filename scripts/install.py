"""`uv pip install`, from wherever this machine's pip is set to get its packages.

uv installs several times faster than pip, but reads none of pip's settings.
"""

import ast
import os
import subprocess
import sys

# pip's settings for a mirror, and the variables that tell uv the same.
VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "proxy": "ALL_PROXY",
}
SECTIONS = ("global", "install", ":env:")  # for pip, a later one overrules an earlier one


def pips_settings() -> dict[str, str]:
    """By names such as `global.index-url`."""
    command = [sys.executable, "-m", "pip", "config", "list"]
    settings = {}
    for line in subprocess.check_output(command, text=True).splitlines():
        name, _, quoted = line.partition("=")
        settings[name] = ast.literal_eval(quoted)
    return settings


def variables_for_uv(settings: dict[str, str]) -> dict[str, str]:
    variables = {}
    for section in SECTIONS:
        for name, variable in VARIABLES.items():
            if f"{section}.{name}" in settings:
                words = settings[f"{section}.{name}"].strip().splitlines()  # a host a line
                variables[variable] = " ".join(words)
    return variables


if __name__ == "__main__":
    environment = variables_for_uv(pips_settings()) | dict(os.environ)
    command = [sys.executable, "-m", "uv", "pip", "install", "--system-certs", *sys.argv[1:]]
    sys.exit(subprocess.run(command, env=environment, check=False).returncode)
