"""Take a picture of an exported page with one citation open: python docs/screenshot.py report.html page.png"""

import shutil
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@click.command()
@click.argument("source", metavar="PAGE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("picture", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--citation", type=click.IntRange(1), default=1, help="Which citation after the Answer to open.")
@click.option("--size", type=(int, int), default=(1180, 1040), metavar="WIDTH HEIGHT")
@click.option("--dark", is_flag=True)
def screenshot(source: Path, picture: Path, citation: int, size: tuple[int, int], dark: bool) -> None:
    if not (chromium := shutil.which("chromium")):
        raise click.ClickException("chromium is not on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page(
            viewport={"width": size[0], "height": size[1]},
            device_scale_factor=1.5,
            color_scheme="dark" if dark else "light",
        )
        page.goto(source.resolve().as_uri())
        citations = page.locator(".cite:not(.tag-answer ~ * .cite)")
        if citation > citations.count():
            raise click.ClickException(f"the page has {citations.count()} citations after its Answer")
        citations.nth(citation - 1).click()
        page.screenshot(path=picture)


if __name__ == "__main__":
    screenshot()
