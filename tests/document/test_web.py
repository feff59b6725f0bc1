import pytest

from betahat.document import Shown, write
from tests.browser import open_page  # noqa: F401
from tests.document.samples import AWKWARD, PLACES_IN_MATHS, PLACES_IN_TEXT, awkward, report


@pytest.fixture
def opened(open_page, tmp_path):  # noqa: F811
    return lambda document, width=380: open_page(write(document, tmp_path / "page.html"), width)


def test_a_report_is_offline_quiet_and_fits_a_phone(opened):
    result = opened(report())
    page = result.page
    assert (result.errors, result.requests, result.overflow) == ([], [], 0)
    assert page.evaluate("[document.documentElement.lang, document.scripts.length]") == ["es", 0]
    assert page.evaluate("document.images[0].naturalWidth") > 0
    assert page.locator("nav a").count() == 5
    assert page.locator(page.locator("nav a").last.get_attribute("href")).count() == 1
    top, bottom = (page.locator("mfrac > *").nth(n).bounding_box() for n in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"]
    fitted = page.locator(".equation", has_text="nivel_educativo")
    assert fitted.evaluate("e => e.scrollWidth <= e.clientWidth")


def test_nothing_is_cut_off_on_paper(opened):
    page = opened(report(), 658).page  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 658


def test_users_text_stays_text(opened):
    result = opened(awkward())
    text = result.page.locator("main").text_content().replace("\u00a0", " ")
    assert all(text.count(shown) >= PLACES_IN_TEXT + PLACES_IN_MATHS for shown in AWKWARD.values())
    assert (result.page.locator("b, a").count(), result.errors, result.overflow) == (0, [], 0)


def test_a_fragment_follows_a_dark_theme_and_styles_only_itself(open_page, tmp_path):  # noqa: F811
    path = tmp_path / "notebook.html"
    start = (
        '<meta charset="utf-8"><body style="background:#111;color:#eee"><table id="other"><tr><td>a</table>'
    )
    path.write_text(start + Shown(report())._repr_html_(), encoding="utf-8")
    page = open_page(path).page
    colours = page.locator(".betahat :is(h1, h2, td, math, p)").evaluate_all(
        "all => [...new Set(all.map(e => getComputedStyle(e).color))]"
    )
    assert colours == ["rgb(238, 238, 238)"]
    assert page.locator("#other").evaluate("e => getComputedStyle(e).borderTopWidth") == "0px"
