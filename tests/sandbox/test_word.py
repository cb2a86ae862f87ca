import io

import docx


def test_a_document_holds_its_headings_tables_and_figures_in_order(succeed):
    reply = succeed("""
        table = pd.DataFrame({'revenue': [130497e6, None], 'margin': [0.55849, 1.5]}, ['FY2025', 'FY2024'])
        figure = plt.figure(figsize=(12, 4))
        figure.gca().set_title('Wide')
        save_word('memo', ['# Summary', 'Up **114%**, 2*3*4 <b>\\x00\\n- $3bn to $7bn', table, figure], title='NVDA')
    """)
    document = docx.Document(io.BytesIO(reply.files[0].data))
    assert reply.files[0].name == "memo.docx"
    assert [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs[:4]] == [
        ("Title", "NVDA"),
        ("Heading 1", "Summary"),
        ("Normal", "Up 114%, 2*3*4 <b>"),
        ("List Bullet", "$3bn to $7bn"),
    ]
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["name", "revenue", "margin"],
        ["FY2025", "130,497,000,000", "0.5585"],
        ["FY2024", "", "1.50"],
    ]
    assert round(document.inline_shapes[0].width.inches, 2) == 6
