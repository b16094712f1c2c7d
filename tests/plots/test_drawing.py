from io import BytesIO

from pypdf import PdfReader

from cpgkit.plots.drawing import Panels


def test_many_pages_keep_their_order_and_bytes_on_any_number_of_cores():
    names = [f"sample {number}" for number in range(30)]
    files = [BytesIO(), BytesIO()]
    for threads, file in enumerate(files, 1):
        Panels(names, lambda figure, name: figure.text(0.1, 0.5, name), 1, threads=threads).write(file, "pdf")
    assert [page.extract_text().strip() for page in PdfReader(files[1]).pages] == names
    assert files[0].getvalue() == files[1].getvalue()


def test_a_page_with_ff_embeds_its_font_once():
    file = BytesIO()
    Panels(["Cut-off"], lambda figure, name: figure.text(0.1, 0.5, name), 1).write(file, "pdf")
    (page,) = PdfReader(file).pages
    assert page.extract_text().strip() == "Cut-off"
    assert len(page["/Resources"]["/Font"]) == 1
