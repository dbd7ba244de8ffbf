"""Finding and pressing things in a page."""

MARKUP = "<img src=x onerror=alert()>"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def dialog(page):
    return page.get_by_role("dialog").last


def submit(page, verb):
    shown = dialog(page).element_handle()
    press(dialog(page), verb)
    shown.wait_for_element_state("hidden")


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)
