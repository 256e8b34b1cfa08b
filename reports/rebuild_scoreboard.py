"""Runs the bindings, and rebuilds reports/scoreboard with its picture. Start it in the root."""

import gzip
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

SITE = Path("reports/scoreboard")
TFPARITY = str(Path(sys.executable).with_name("tfparity"))
ADAPTERS = ["python", "java", "rust", "go"]


def run(out: Path, *options: str) -> Path:
    subprocess.run([TFPARITY, "run", *options, f"--out={out}"], check=True)
    return out


def take_picture() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.goto((SITE / "index.html").resolve().as_uri())
        page.wait_for_selector("[aria-busy=false]")
        page.locator("#scoreboard").screenshot(path=SITE / "scoreboard.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # TensorFlow.NET is not built here, so its stored report stands in.
        dotnet = Path(scratch, "dotnet.json")
        dotnet.write_bytes(gzip.decompress((SITE / "dotnet.json.gz").read_bytes()))
        reports = [run(Path(scratch, "reference"))]
        reports += [run(Path(scratch, a), f"--adapter=harness/adapters/{a}") for a in ADAPTERS]
        for file in (folder / "report.json" for folder in reports):  # Go's errors hold paths
            file.write_bytes(file.read_bytes().replace(bytes(Path.home()) + b"/", b"~/"))
        shutil.rmtree(SITE / "badges", ignore_errors=True)
        subprocess.run([TFPARITY, "matrix", *reports, dotnet, f"--out={SITE}"], check=True)
    take_picture()


if __name__ == "__main__":
    main()
