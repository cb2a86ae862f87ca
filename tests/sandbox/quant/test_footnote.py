import matplotlib.pyplot as plt

from sandbox.quant.routines import run


def test_the_footnote_clears_axes_that_are_laid_out_when_drawn():
    rows = [{"key": "HVC", "pe": 12.0}, {"key": "OSTR", "pe": 18.0}]
    panels = [{"field": "pe", "title": "P/E", "unit": "multiple", "median": 15.0}] * 4
    plt.close("all")
    run("comparables", {"rows": rows, "panels": panels}, "Source: a filing")
    figure = plt.gcf()
    figure.canvas.draw()
    [footnote] = [text for text in figure.texts if text.get_text() == "Source: a filing"]
    assert footnote.get_window_extent().y1 < min(axes.get_tightbbox().y0 for axes in figure.axes)
    plt.close("all")
