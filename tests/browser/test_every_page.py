"""What each page owes a newcomer, whichever pages there are."""

from playwright.sync_api import expect

from benchmarks.live_app import go_to, settle


def test_every_page_says_what_it_is_for_passes_axe_and_fits_a_phone(visit, axe):
    page = visit()
    titles = page.locator(".st-key-navigation a p").all_inner_texts()
    assert {"Extract", "Layer sweep", "Poincaré disk", "Learn", "Benchmarks", "Train"} <= set(titles)
    for title in titles:
        go_to(page, title)
        expect(page.locator(".st-key-heading").get_by_test_id("stCaptionContainer")).to_be_visible()
        assert (title, axe(page)) == (title, [])
        page.set_viewport_size({"width": 390, "height": 800})
        settle(page)
        page.wait_for_function("main => main.scrollWidth <= 390", arg=page.get_by_test_id("stMain").element_handle())
        page.set_viewport_size({"width": 1400, "height": 1000})
