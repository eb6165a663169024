"""Web pages and filings in HTML."""

from boundary_gate.model.document import Document
from boundary_gate.model.limits import CellBudget, Limits
from boundary_gate.sources.readers.html.blocks import Page
from boundary_gate.sources.readers.html.flow import Flow
from boundary_gate.sources.readers.html.tables import DataTable, data_table
from boundary_gate.sources.readers.text import read_text


def read_html(text: str, name: str, limits: Limits) -> Document:
    page = Page(text, name, limits)
    budget = CellBudget(limits, name)
    flow = Flow(page.title)
    for item in page.blocks(page.body, lambda table: data_table(table, page, budget)):
        if isinstance(item, DataTable):
            flow.add_table(item)
        elif item.tag == "pre":
            flow.add_preformatted(read_text(item.text, name))
        else:
            flow.add_block(item)
    return flow.document(name)
