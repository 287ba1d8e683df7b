from pathlib import Path

import pytest
from commandline import program
from commandline import verif as run

from verif.core.verdict import Options
from verif.prove.models.drawing import draw, paired
from verif.prove.models.reading import kernels
from verif.prove.polyhedra.notation import limited

MODELS = Path(__file__).parents[2] / "models"
MATMUL, TILED, STENCIL = ((MODELS / f"{name}.mlir").read_text() for name in ("matmul", "tiled_matmul", "stencil"))
#: Its tiles are one row too short and one column too wide.
WRONG = TILED.replace("(4, m - i)", "(3, m - i)").replace("(3, n - j)", "(4, n - j)")


def panel_of(before, after, sizes=None):
    with limited(120):
        (panel,) = draw(*paired(kernels(before), kernels(after))[0], sizes or {}, Options(infer=False)).panels
    return panel


def test_each_tile_is_a_part():
    panel = panel_of(MATMUL, TILED)
    assert panel.axes == [0, 1] and not panel.has_fault
    assert all(runs[0].part.endswith(f"tile ({i // 4 * 4}, {j // 3 * 3})") for (i, j, _), runs in panel.runs.items())


def test_missed_and_repeated_points_are_counted():
    panel = panel_of(MATMUL, WRONG)
    assert panel.axes == [0, 1]
    for (i, j, _), runs in panel.runs.items():
        assert len(runs) == (0 if i % 4 == 3 else 2 if j and j % 3 == 0 else 1)


def test_the_window_finds_a_fault_far_from_the_origin():
    early = TILED.replace("%c0 to %m step %c4", "%c0 to %end step %c4")
    early = early.replace("  %r = scf.for", "  %end = arith.subi %m, %c4 : index\n  %r = scf.for")
    panel = panel_of(MATMUL, early, {"dim(%a, 0)": 4000})
    assert panel.cropped and {point[0] for point, runs in panel.runs.items() if not runs} == {3996, 3997, 3998, 3999}


def test_a_reversed_dependence_is_found():
    head, loops, tail = STENCIL.partition(STENCIL[STENCIL.index("  affine.for %t") : STENCIL.index("  return")])
    whole = "1 to affine_map<()[n] -> (n - 1)>()[%n]"
    parts = ("1 to min affine_map<()[n] -> (n - 1, 3)>()[%n]", "3 to affine_map<()[n] -> (n - 1)>()[%n]")
    panel = panel_of(STENCIL, head + "".join(loops.replace(whole, part) for part in parts) + tail)
    assert list(filter(panel.is_reversed, panel.arrows)) == [((t, 3), (t + 1, 2)) for t in range(6)]


def test_the_page_never_replaces_an_input(tmp_path):
    (source := tmp_path / "a.mlir").write_text(MATMUL)
    assert run("model", source, "--html", source).returncode == 2 and source.read_text() == MATMUL


def test_in_a_browser(tmp_path):
    webdriver = pytest.importorskip("selenium.webdriver")
    name = '@"<script>alert(1)</script>"'
    before, after, page = tmp_path / "a.mlir", tmp_path / "<img src=x>.mlir", tmp_path / "page.html"
    before.write_text(MATMUL.replace("@matmul", name))
    after.write_text(WRONG.replace("@matmul", name))
    assert run("model", before, after, "--html", page).returncode == 0
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in ("--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1200,900"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as browser:
        browser.get(page.as_uri())

        def count(selector):
            return len(browser.find_elements("css selector", selector))

        assert (count(".point"), count(".missed"), count(".twice"), count("script, img")) == (98, 7, 12, 0)
        assert browser.find_element("css selector", "h2").text == "@<script>alert(1)</script> refuted"
        assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
        assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
