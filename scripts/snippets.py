"""Writes the Python of each page of the manual into a folder, as one script for each page."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        if blocks := BLOCK.findall(page.read_text()):
            (folder / f"{page.stem.lower()}_page.py").write_text("\n".join(blocks))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
