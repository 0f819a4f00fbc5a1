"""Ways to find the parts of a page."""

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def stat(page, name):
    return page.locator(".stats div", has_text=name).locator("dd")


def card(page, title):
    return page.locator("section.card", has=page.get_by_role("heading", name=title))


def decision(page):
    return page.locator(".decision:visible")


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def run_id(page, kind, game):
    """The first such run that was saved."""
    return page.request.get(f"/api/benchmarks?kind={kind}&game={game}").json()[-1]["run_id"]
