"""A week's lecture as a run of blocks, from which both its page and its slides are made."""

import base64
import json
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Block:
    """Markdown, or a picture and its description."""

    text: str
    png: bytes = b""


def lecture(released: Path) -> list[Block]:
    blocks, part = [], ""
    for cell in json.loads(released.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown" and (heading := re.match(r"## +(.+)", source)):
            part, source = heading[1].strip().lower(), source[heading.end() :]
        if part != "lecture" or "nbgrader" in cell["metadata"] or not source.strip():
            continue
        pictures = [output["data"] for output in cell.get("outputs", [])]
        if pictures:
            blocks += [
                Block("".join(data["text/plain"]), base64.b64decode(data["image/png"]))
                for data in pictures
            ]
        elif cell["cell_type"] == "code":
            blocks.append(Block(f"```python\n{source}\n```"))
        else:
            blocks.append(Block(re.sub(r"(?m)^#(##+ )", r"\1", source.strip())))
    return blocks
