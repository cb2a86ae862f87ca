from reports.exports.workbook.inference import infer_formulas
from reports.exports.workbook.numbers import read_number


def formulas(*rows):
    texts = [row.split("|") for row in rows]
    numbers = [[read_number(text) if index else None for text in row] for index, row in enumerate(texts)]

    def address(row, column):
        return f"{'ABCDEF'[column]}{row + 1}"

    return {address(*place): formula for place, formula in infer_formulas(texts, numbers, address).items()}


def test_margins_and_growth_in_rows():
    found = formulas("|FY1|FY2", "Revenue|800|1,000", "Profit|200|300", "Margin|25%|30%", "Growth|–|25%")
    assert found == {"B4": "=B3/B2", "C4": "=C3/C2", "C5": "=C2/B2-1"}


def test_growth_between_two_columns_and_shares_of_a_total():
    found = formulas("|Old|New|Change|Mix", "A|10|30|200%|75%", "B|20|10|-50%|25%", "Total|30|40|33%|100%")
    assert [found[cell] for cell in ("D2", "E2", "C4")] == ["=C2/B2-1", "=C2/C4", "=SUM(C2:C3)"]


def test_a_total_column_and_a_total_of_subtotals():
    assert formulas("|Q1|Q2|Total", "A|1|2|3") == {"D2": "=SUM(B2:C2)"}
    found = formulas("|N", "a|1", "b|2", "Subtotal|3", "c|4", "d|5", "Subtotal|9", "Total|12")
    assert found == {"B4": "=SUM(B2:B3)", "B7": "=SUM(B5:B6)", "B8": "=SUM(B4,B7)"}


def test_a_total_that_does_not_add_up_and_a_chance_ratio_stay_as_typed():
    assert formulas("|N", "a|40", "b|2", "Total|43") == {}
    assert formulas("|N|M|Vote", "a|40|10|25%", "b|20|10|50%") == {}


def test_a_total_is_no_sum_over_a_cell_that_it_does_not_count():
    assert formulas("|N", "a|40", "Due|2025-03-03", "b|2", "Total|42") == {}
    assert formulas("|N", "a|40", "None|–", "b|2", "Total|42") == {"B5": "=SUM(B2:B4)"}


def test_no_two_formulas_depend_on_each_other():
    found = formulas("|Total|A|B|Total", "Total|3|1|2|3", "x|3|1|2|3", "y|0|0|0|0", "Total|3|1|2|3")
    assert found["E3"] == "=SUM(C3:D3)" and "B3" not in found and "B2" not in found
