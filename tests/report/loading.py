def load(page, path=None):
    """Open the report at `path`, or reload the one that is open, and wait until it has started."""
    if path:
        page.goto(path.as_uri())
    else:
        page.reload()
    page.wait_for_selector("body:not([aria-busy])")
