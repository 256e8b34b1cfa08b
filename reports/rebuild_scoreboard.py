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
BINDINGS = {
    "reference": [],
    "python": ["--binding", "tensorflow"],
    "rust": ["--adapter", "cargo run -q --manifest-path harness/adapters/rust/Cargo.toml"],
    "go": ["--adapter", "go run -C harness/adapters/go ."],
}


def run(name: str, out: Path) -> Path:
    known = Path("harness/adapters", name, "known-failures.txt")
    options = [*BINDINGS[name], *(["--known-failures", str(known)] if known.exists() else [])]
    subprocess.run([TFPARITY, "run", *options, "--timeout=120", f"--out={out}"], check=True)
    return out


def take_picture() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 2500, "height": 1800})
        page.goto((SITE / "index.html").resolve().as_uri())
        page.locator("table").screenshot(path=SITE / "scoreboard.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # TensorFlow.NET is not built here, so its stored report stands in.
        dotnet = Path(scratch, "dotnet.json")
        dotnet.write_bytes(gzip.decompress((SITE / "dotnet.json.gz").read_bytes()))
        reference, python, *others = (run(name, Path(scratch, name)) for name in BINDINGS)
        shutil.rmtree(SITE / "badges", ignore_errors=True)
        subprocess.run(
            [TFPARITY, "matrix", reference, python, dotnet, *others, f"--out={SITE}"], check=True
        )
    take_picture()


if __name__ == "__main__":
    main()
