"""Time a marking page in Chromium, from a key press to the frame that shows the next answer.

python benchmarks/marking.py week03 300
"""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import Classroom, compile_bytecode, generated_class, hand_in, seconds
from in_chromium import launched

PRESS = """async (key) => {
    const began = performance.now();
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await Promise.all(Array.from(document.images, (picture) => picture.decode()));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - began;
}"""

if __name__ == "__main__":
    week, count = sys.argv[1], int(sys.argv[2])
    compile_bytecode()
    with tempfile.TemporaryDirectory() as folder, launched() as browser:
        room = Classroom.new(Path(folder, "course"))
        hand_in(room.root, week, generated_class(room.root, week, count))
        room.run("grade", week)
        print(f"mark: {seconds(room.run, 'mark', week):.1f} s")
        path = room.root / "marking" / week / "marker.html"
        page = browser.new_page()
        opening = seconds(page.goto, path.as_uri())
        print(f"{path.stat().st_size / 1e6:.1f} MB, opens in {opening:.2f} s")
        times = []
        while page.inner_text("#progress") != "All marked":
            times += [page.evaluate(PRESS, key) for key in ("1", "Enter")]
        print(
            f"{len(times) // 2} answers: a key takes {statistics.median(times):.0f} ms, "
            f"and at most {max(times):.0f} ms"
        )
