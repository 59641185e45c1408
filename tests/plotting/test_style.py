from kpe_core.plotting.extraction import commonest_figure


def test_a_label_holds_no_tag_formula_or_template():
    figure = commonest_figure([("<a href='x'>$5 & %{y}$</a>", 2), ("C++", 1)])
    assert figure.layout.yaxis.ticktext == ("&lt;a href='x'&gt;&#36;5 &amp; &#37;{y}&#36;&lt;/a&gt;", "C++")
