"""Each lesson, by its own link."""

import pytest
from playwright.sync_api import expect

from kpe_core import Extractor
from kpe_core.ui.examples import example_text

FIRST_HANDLE = "({ stage }) => stage.camera.at(stage.options.handles()[0].point)"


@pytest.mark.parametrize("lesson", [1, 2, 3])
def test_dragging_a_point_changes_the_numbers(visit, lesson):
    page = visit(f"Learn?lesson={lesson}")
    numbers, canvas = page.locator(".numbers"), page.locator(".lesson canvas")
    expect(numbers).to_contain_text("=")
    before, box, (x, y) = numbers.text_content(), canvas.bounding_box(), canvas.evaluate(FIRST_HANDLE)
    page.mouse.move(box["x"] + x, box["y"] + y)
    page.mouse.down()
    page.mouse.move(box["x"] + x - 40, box["y"] + y + 30, steps=3)
    page.mouse.up()
    assert canvas.evaluate(FIRST_HANDLE) == pytest.approx([x - 40, y + 30], abs=2)
    expect(numbers).not_to_have_text(before)


def test_a_triangle_has_180_degrees_only_in_the_flat_plane(visit):
    page = visit("Learn?lesson=1")
    total = page.locator(".numbers b.blue")
    assert float(total.inner_text().removesuffix("°")) < 120
    page.get_by_role("slider", name="Curvature c").fill("0")
    expect(total).to_have_text("180.0°")
    page.get_by_text("Show the answer").click()
    expect(page.get_by_text("Never as large as π")).to_be_visible()
    page.get_by_role("button", name="Next: Addition").click()
    page.wait_for_url("**/Learn?lesson=2")


def test_a_tree_fits_the_disk_better_than_the_plane(visit):
    page = visit("Learn?lesson=4")
    expect(page.get_by_text("nodes · trained")).to_be_visible()
    disk_distortion, disk_precision, distortion, precision = map(float, page.locator(".twin .live").all_inner_texts())
    assert disk_distortion < 0.7 * distortion
    assert disk_precision > precision


def test_the_steps_of_hypermatch_end_in_its_ranking(visit):
    page = visit("Learn?lesson=5")
    for step, shown in [("1 Mix", "Eq. 11"), ("2 Cut", "Eq. 13"), ("3 Into", "Eq. 14"), ("4 The", "Eq. 16")]:
        page.get_by_role("button", name=step).click()
        expect(page.locator(".numbers")).to_contain_text(shown)
    page.get_by_role("button", name="5 Rank").click()
    expect(page.locator(".numbers table")).to_contain_text(
        f"1. {Extractor().extract(example_text('Abstract'))[0].text}"
    )


def test_two_heads_train_and_their_film_plays(visit):
    page = visit("Learn?lesson=6", reduced_motion="reduce")
    page.get_by_role("button", name="Train both").click()
    loss = page.locator(".twin .live").first
    trained = float(loss.inner_text())
    page.get_by_role("slider", name="Epoch").fill("0")
    assert float(loss.inner_text()) > 2 * trained
    expect(page.get_by_role("img", name="Euclidean twin")).to_be_visible()
