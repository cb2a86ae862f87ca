import pytest
from openpyxl import Workbook

from reports.exports.workbook.forecast import add_model, model_workbook
from sandbox.forecast.model import Model
from sandbox.spreadsheet import calculate
from tests.support.exports import libreoffice, workbook
from tests.support.forecast import basis, differences, edited, named

MODELS = {
    "priced": Model(basis(scale=1e6, price=20, risk_free_rate=0.04, beta=1.2)),
    "segments": Model(basis(segments={"cars": 0.7, "loans": 0.4}, price=20), {"years": 10, "exit_multiple": 8}),
    "sparse": Model(basis(["gross_profit", "operating_income", "total_debt", "inventory"]), {"years": 1}),
}
CHANGES = {"scenario": "bull", "discount_rate": 0.12, "tax_rate": 0.3, "net_borrowing": -150, "exit_multiple": 6}
NO_VALUE = {"too_fast": {"terminal_growth": 0.15}, "no_shares": {"shares": 0}, "no_rate": {"discount_rate": -1}}


@pytest.fixture(scope="module")
def made():
    return {name: model_workbook(model) for name, model in MODELS.items()}


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    files = {name: edited(model) for name, model in MODELS.items()}
    files |= {f"{name}_changed": edited(model, **CHANGES) for name, model in MODELS.items()}
    files |= {name: edited(MODELS["priced"], **changes) for name, changes in NO_VALUE.items()}
    files["no_revenue"] = edited(MODELS["priced"], revenue_growth=-1)
    return libreoffice(
        tmp_path_factory.mktemp("calc"), "xlsx", **{name: ("xlsx", data) for name, data in files.items()}
    )


def texts(sheet):
    return [str(value) for row in sheet.iter_rows(values_only=True) for value in row if value is not None]


@pytest.mark.parametrize("name", MODELS)
def test_the_stored_values_are_pythons(made, name):
    assert differences(MODELS[name], made[name]) == []


def test_the_comparison_notices_another_model(made):
    assert differences(MODELS["priced"].revised({"beta": 1.2000001}), made["priced"])


@pytest.mark.needs("soffice")
@pytest.mark.parametrize("name", MODELS)
def test_libreoffice_agrees_before_and_after_inputs_are_changed_in_the_sheet(recalculated, name):
    assert differences(MODELS[name], recalculated[name]) == []
    assert differences(MODELS[name].revised(CHANGES), recalculated[f"{name}_changed"]) == []


@pytest.mark.needs("soffice")
@pytest.mark.parametrize("name", [*NO_VALUE, "no_revenue"])
def test_inputs_that_make_no_sense_get_a_warning_and_no_error(recalculated, name):
    book = workbook(recalculated[name], values=True)
    assert [text for sheet in book for text in texts(sheet) if text.startswith("#")] == []
    assert "Warnings" in book["Valuation"]["A3"].value
    if name in NO_VALUE:
        assert named(book, "value_per_share")[0].value == "n/a"
        assert any(text.startswith("There is no value") for text in texts(book["Summary"]))


def test_numbers_are_blue_formulas_are_black_and_filed_figures_link_to_their_filing(made):
    book = workbook(made["priced"])
    assert len(book.sheetnames) <= 10
    cells = [cell for sheet in book for row in sheet.iter_rows(min_row=5) for cell in row if cell.value is not None]
    blue = {cell for cell in cells if cell.font.color and cell.font.color.rgb == "000000FF"}
    assert blue >= {cell for cell in cells if cell.data_type == "n"}
    assert not blue & {cell for cell in cells if cell.data_type == "f"}
    for title in ("Income statement", "Balance sheet", "Cash flow"):
        numbers = [cell for cell in blue if cell.parent.title == title]
        assert numbers and all(cell.column <= 3 and "sec.gov" in cell.hyperlink.target for cell in numbers)


def test_the_implied_growth_and_margin_give_the_price_in_the_sheet(made):
    rows = workbook(made["priced"], values=True)["Summary"].iter_rows(values_only=True)
    gives = [row[8] for row in rows if row[3] in ("Revenue growth", "Operating margin")]
    assert gives == pytest.approx([20, 20], rel=1e-9)


def test_two_models_share_a_workbook_and_a_name_stays_text():
    book, odd = Workbook(), basis(segments={"a": 0.5, "b": 0.5})
    odd.name = odd.segments["a"] = "=1/0"
    add_model(book, MODELS["priced"])
    add_model(book, Model(odd))
    data, errors = calculate(book)
    assert errors == {}
    value = named(workbook(data, values=True), "value_per_share")[0].value
    assert value == pytest.approx(MODELS["priced"]["value_per_share"])
