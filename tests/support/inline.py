"""Made-up reports with inline XBRL, for what no recorded filing shows. Amounts are typed and printed in millions."""

import json
from dataclasses import dataclass, field

from tests.support.sec import serve_filings

SEGMENT = "us-gaap:StatementBusinessSegmentsAxis"
PRODUCT = "srt:ProductOrServiceAxis"
REGION = "srt:StatementGeographicalAxis"
ITEMS = "srt:ConsolidationItemsAxis"
REVENUE, PROFIT = "us-gaap:Revenues", "us-gaap:OperatingIncomeLoss"
QUARTER_ENDS = ("03-31", "06-30", "09-30", "12-31")


def year(number):
    return f"{number}-01-01/{number}-12-31"


def quarter(number, which):
    return f"{number}-{3 * which - 2:02}-01/{number}-{QUARTER_ENDS[which - 1]}"


def to_date(number, which):
    return f"{number}-01-01/{number}-{QUARTER_ENDS[which - 1]}"


def member(name):
    return f"ex:{''.join(filter(str.isalnum, name.title()))}Member"


@dataclass
class Report:
    """`periods` are its columns, each a day or `start/end`. The first is its own."""

    form: str
    filed: str
    periods: list[str]
    currency: str = "USD"
    fiscal_year: int | None = None
    body: str = ""
    contexts: dict = field(default_factory=dict)
    tags: int = 0

    @property
    def accession(self):
        return f"0000000007-{self.filed[2:4]}-00{self.filed[5:7]}{self.filed[8:]}"

    @property
    def name(self):
        return f"report-{self.filed}.htm"

    def tag(self, value, period, dimensions=(), concept=REVENUE, currency=None):
        context = self.contexts.setdefault((period, tuple(dict(dimensions).items())), f"c{len(self.contexts)}")
        self.tags += 1
        sign = ' sign="-"' * (value < 0)
        number = (
            f'<ix:nonFraction id="f{self.tags}" name="{concept}" contextRef="{context}" decimals="-6" scale="6"'
            f' unitRef="{currency or self.currency}" format="ixt:num-dot-decimal"{sign}>{abs(value):,}</ix:nonFraction>'
        )
        return f"({number})" if value < 0 else number

    def row(self, label, values, dimensions=(), concept=REVENUE):
        """Spaces before the label indent it."""
        cells = (
            "" if value is None else self.tag(value, period, dimensions, concept)
            for value, period in zip(values, self.periods, strict=False)
        )
        indent = 6 * (len(label) - len(label.lstrip()))
        return f'<tr><td style="padding-left:{indent}pt">{label.strip()}</td><td>{"</td><td>".join(cells)}</td></tr>'

    def table(self, *rows):
        self.body += f"<table>{''.join(rows)}</table>"
        return self

    def breakdown(self, axis, lines, total=None, concept=REVENUE, within=()):
        """A row for each member, by its label. Unless it is given, the total is the sum of those not indented."""
        rows = [self.row(name, values, {**dict(within), axis: member(name)}, concept) for name, values in lines.items()]
        top = [values for name, values in lines.items() if not name.startswith(" ")]
        total = [sum(column) for column in zip(*top, strict=True)] if total is None else total
        return self.table(*rows, self.row("Total revenue", total, within, concept))

    def page(self, body=None, header=True):
        named = self.fiscal_year or self.periods[0][-10:-6]
        cover = f'<ix:nonNumeric name="dei:DocumentFiscalYearFocus" contextRef="c0">{named}</ix:nonNumeric>'
        contexts = "".join(_context(name, *key) for key, name in self.contexts.items())
        units = "".join(
            f'<xbrli:unit id="{code}"><xbrli:measure>iso4217:{code}</xbrli:measure></xbrli:unit>'
            for code in sorted({"USD", self.currency})
        )
        hidden = f"<ix:header><ix:hidden>{cover}</ix:hidden><ix:resources>{contexts}{units}</ix:resources></ix:header>"
        return (
            '<html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"><body>'
            f'<div style="display:none">{hidden * header}</div>{self.body if body is None else body}</body></html>'
        )


def serve_reports(mirror, *reports, **filer):
    """As the filings of the symbol FILER, unless a `cik` is given."""
    newest_first = sorted(reports, key=lambda report: report.filed, reverse=True)
    serve_filings(mirror, *((r.accession, r.form, r.filed, r.periods[0][-10:], r.name) for r in newest_first), **filer)
    for report in reports:
        mirror.override(f"/{report.name}$", report.page(), content_type="text/html")


def serve_pages(mirror, **pages):
    """Further documents of a filing, and its index. `ex13=` is served as ex13.htm."""
    for name, page in pages.items():
        mirror.override(f"/{name}.htm$", page, content_type="text/html")
    listed = [{"name": f"{name}.htm", "size": str(len(page))} for name, page in pages.items()]
    mirror.override("/index.json$", json.dumps({"directory": {"item": listed}}))


def _context(name, period, dimensions):
    start, _, end = period.rpartition("/")
    dates = f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{end}</xbrli:endDate>"
    members = "".join(f'<xbrldi:explicitMember dimension="{a}">{m}</xbrldi:explicitMember>' for a, m in dimensions)
    return (
        f'<xbrli:context id="{name}"><xbrli:entity><xbrli:segment>{members}</xbrli:segment></xbrli:entity>'
        f"<xbrli:period>{dates if start else f'<xbrli:instant>{end}</xbrli:instant>'}</xbrli:period></xbrli:context>"
    )
