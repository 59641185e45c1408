"""Each lesson, by its own link."""

import csv
import math

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import choose, saved, settle, upload
from kpe_core import Extractor
from kpe_core.ui.examples import example_text

FIRST_HANDLE = "({ stage }) => stage.camera.at(stage.options.handles()[0].point)"


@pytest.mark.parametrize("lesson", [1, 2, 3])
def test_dragging_a_point_changes_the_numbers(visit, axe, lesson):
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
    assert not axe(page)


def figures(locator):
    return [float(text.removesuffix("°")) for text in locator.locator(".live, b").all_inner_texts()]


def test_a_triangle_s_sums_can_be_checked_by_hand_and_it_has_180_degrees_only_in_the_flat_plane(visit):
    page = visit("Learn?lesson=1")
    total, formulas = page.locator(".numbers b.blue"), page.locator(".numbers .formula")
    assert float(total.inner_text().removesuffix("°")) < 120
    for c in (1, 0.05, 0.35, 0.8):
        page.get_by_role("slider", name="Curvature c").fill(str(c))
        expect(formulas.nth(2).locator(".live").nth(1)).to_have_text(f"{c:.2f}")
        root, _, gap, room_a, room_b, distance = figures(formulas.nth(0))
        assert 2 / root * math.asinh(root * gap / math.sqrt(room_a * room_b)) == pytest.approx(distance, abs=0.0051)
        *angles, angle_sum = figures(formulas.nth(1))
        assert sum(angles) == pytest.approx(angle_sum)
        lack, _, area = figures(formulas.nth(2))
        assert (math.radians(180 - angle_sum), lack / c) == (
            pytest.approx(lack, abs=5.1e-4),
            pytest.approx(area, abs=0.0051),
        )
    page.get_by_role("slider", name="Curvature c").fill("0")
    expect(total).to_have_text("180.0°")
    expect(page.get_by_text("2 artanh 0.8")).to_have_count(0)
    for typed, said in [("1.6", "“1.6” is not right"), ("2,2", "“2,2” is right. 2 artanh 0.8")]:
        page.get_by_role("textbox", name="Exercise 1").fill(typed)
        page.get_by_role("button", name="Check").first.click()
        expect(page.get_by_text(said)).to_be_visible()
    settle(page)
    first, second, *_ = csv.DictReader(saved(page, "Your answers").decode("utf-8-sig").splitlines())
    assert list(first.values())[3:] == ["2", "1.6", "no", "2,2", "yes"] and second["attempts"] == "0"
    page.get_by_role("button", name="Next: Addition").click()
    page.wait_for_url("**/Learn?lesson=2")


def test_a_tree_fits_the_disk_better_than_the_plane_and_own_pairs_are_read_as_meant_and_kept(visit, axe):
    page = visit("Learn?lesson=4")
    expect(page.get_by_text("nodes · trained")).to_be_visible()
    disk_distortion, disk_precision, distortion, precision = map(float, page.locator(".twin .live").all_inner_texts())
    assert disk_distortion < 0.7 * distortion
    assert disk_precision > precision
    assert not axe(page)

    page.get_by_role("radio", name="Your own pairs").click()
    box = page.get_by_role("textbox", name="A child and its parent")
    for text, said, nodes in [
        ("food, fruit\nfruit, apple\nfruit, pear", "“food”. Each line was read with the parent first", 4),
        ("apple, Fruit\npear, fruit\nplum, fruit\nfruit, food", "“food”. Each line was read with the child first", 5),
        ("name,parent\nplant,\ntree,plant\noak,tree", "“plant”.", 3),
    ]:
        box.fill(text)
        box.press("Control+Enter")
        expect(page.get_by_text(f"The root is {said}")).to_be_visible()
        expect(page.get_by_text(f"{nodes} nodes · ")).to_be_visible()
    pairs = "tool, none\nsaw, tool\nawl, tool\nfretsaw, saw"
    upload(page, ("tools.csv", pairs.encode("utf-16")))
    upload(page, ("wrong.csv", b"a,b,c"))
    expect(page.get_by_text("wrong.csv: Line 1 is not two names")).to_be_visible()
    page.reload()
    expect(box).to_have_value(pairs)
    expect(page.get_by_text("The root is “tool”")).to_be_visible()


def test_the_steps_of_hypermatch_end_in_its_ranking(visit, axe):
    page = visit("Learn?lesson=5")
    for step, shown in [("1 Mix", "Eq. 11"), ("2 Cut", "Eq. 13"), ("3 Into", "Eq. 14"), ("4 The", "Eq. 16")]:
        page.get_by_role("button", name=step).click()
        expect(page.locator(".numbers")).to_contain_text(shown)
    page.get_by_role("button", name="5 Rank").click()
    expect(page.locator(".numbers")).to_contain_text("Eq. 17")
    page.get_by_role("button", name="6 Second").click()
    for style in ("keywords", "terms"):
        page.get_by_role("button", name=style, exact=True).click()
        phrases = Extractor().extract(example_text("Abstract"), top=3, style=style)
        for row, phrase in zip(page.locator(".picture tr").all()[1:], phrases, strict=False):
            name, *parts, score = (cell.replace("−", "-") for cell in row.locator("td").all_inner_texts())
            assert name.endswith(phrase.text) and float(score) == pytest.approx(phrase.score, abs=0.003)
            assert sum(map(float, parts)) == pytest.approx(float(score))
    assert not axe(page)


def test_two_heads_train_and_their_film_plays_and_is_kept(visit, axe):
    page = visit("Learn?lesson=6", reduced_motion="reduce")
    page.get_by_role("button", name="Train both").click()
    loss = page.locator(".twin .live").first
    trained = float(loss.inner_text())
    page.get_by_role("slider", name="Epoch").fill("0")
    assert float(loss.inner_text()) > 2 * trained
    expect(page.get_by_role("img", name="Euclidean twin")).to_be_visible()
    assert not axe(page)
    page.reload()
    assert float(loss.inner_text()) == trained


def test_a_student_s_own_tree_is_drawn_twice_and_the_disk_wins(visit, axe):
    page = visit("Learn?lesson=7")
    scores, verdict = page.locator(".twin .live"), page.locator(".verdict")
    expect(verdict).to_contain_text("times as much as the disk")
    disk, plane = map(float, scores.all_inner_texts())
    assert 2 * disk < plane and f"tree {plane / disk:.1f} times" in verdict.inner_text()
    page.get_by_role("button", name="0.25").click()
    assert 2 * disk < float(scores.first.inner_text())
    assert not axe(page)

    box = page.get_by_role("textbox", name="A term a line")
    box.fill("reef")
    box.press("Control+Enter")
    expect(page.get_by_text("draws 3 to 300 terms, and there are 1")).to_be_visible()
    upload(page, ("terms.csv", b"count,term\n3,reef\n2,coral reef\n1,<b>rocky</b> reef\n1,artificial reef"))
    expect(box).to_have_value("reef\ncoral reef\n<b>rocky</b> reef\nartificial reef")
    expect(verdict).to_contain_text("4 nodes")

    page.get_by_role("radio", name="Your collection").click()
    choose(page, "Collection", "Your own files…")
    rows = "".join(f"{subject} {number}.\n" for subject in ("Coral reefs bleach", "Banks lend") for number in range(4))
    upload(page, ("notes.csv", f"text\n{rows}".encode()))
    page.get_by_role("button", name="Map it").click()
    expect(verdict).to_contain_text("11 nodes")
