import pytest

from kpe_core.plotting.fonts import families_for


def test_matplotlib_s_own_font_serves_latin_cyrillic_arabic_and_hebrew():
    assert families_for(["énergie", "сеть", "الطاقة", "אנרגיה"]) == (["DejaVu Sans"], "")


def test_the_system_s_fonts_serve_other_scripts():
    families, missing = families_for(["热岛效应", "ปะการัง"])
    if set(missing) & set("热ป") and len(families) < 3:
        pytest.skip("needs fonts for Chinese and Thai")
    assert (len(families) > 1, missing) == (True, "")


def test_letters_that_no_font_has_are_named(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert families_for(["a 雲"]) == (["DejaVu Sans"], "雲")
