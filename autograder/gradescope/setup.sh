#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder.
set -euo pipefail
source=/autograder/source
tools=$(mktemp -d)

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  ca-certificates libseccomp2 python3-pip

# The image's Python only fetches ours, with the conda project's own library.
/usr/bin/python3 -m pip install --quiet --no-cache-dir --target "$tools" py-rattler==0.30.2
PYTHONPATH=$tools RATTLER_CACHE_DIR=$tools/cache /usr/bin/python3 \
  "$source/kit/autograder/gradescope/get_python.py" "$(cat "$source/python-version")" /opt/losslab
rm -rf "$tools"
/opt/losslab/bin/python -m pip install --quiet --no-cache-dir -r "$source/requirements.txt"

# If the instructor's own answers cannot be graded here, the build fails and says why.
bash "$source/run_autograder" --rehearse
