from fontTools.ttLib import TTFont
from matplotlib import font_manager

from kpe_core.plotting.fonts import families_for


def test_matplotlib_s_own_font_serves_latin_cyrillic_arabic_and_hebrew():
    assert families_for(["énergie", "сеть", "الطاقة", "אנרגיה"]) == (["DejaVu Sans"], "")


def test_the_system_s_fonts_serve_other_scripts(tmp_path, monkeypatch):
    """The system's one font is Matplotlib's, renamed and with two letters added."""
    font = TTFont(font_manager.findfont("DejaVu Sans"))
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap |= {ord("热"): "A", ord("ป"): "B"}
    for name in font["name"].names:
        name.string = str(name).replace("DejaVu", "Added")
    font.save(path := tmp_path / "added.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(path)])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    assert families_for(["热", "ป"]) == (["DejaVu Sans", "Added Sans"], "")


def test_letters_that_no_font_has_are_named(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert families_for(["a 雲"]) == (["DejaVu Sans"], "雲")
