"""A small body of evidence. NVIDIA's figures are those of its 10-K for fiscal 2025; Halvern and Ostra are fictional."""

import io

from PIL import Image

from agent.checking.reading import read
from agent.evidence.result import Artifact, Calculation, Evidence, Origin, Passage, Result, Source

TEN_K = Origin(
    concept="Revenues", form="10-K", filed="2025-02-26", url="https://www.sec.gov/Archives/nvda-20250126.htm"
)
FILING = """\
Halvern had approximately 36,000 employees at the end of 2025. Storage revenue rose 12% to $1.92 billion.
Transport volumes fell 8%, and European sales were €42 million.

| | 2025 | 2024 |
|---|---|---|
| | (In millions, except per share data) | |
| Revenue | $3,214 | $2,875 |
| Cost of revenue | 2,140 | 1,990 |
| Net income (loss) | (163) | 97 |
| Loss per share | (1.63) | 0.97 |
| Shares used in the computation | 105 | 104 |

The company operates a network of refrigerated warehouses across three continents, and it leases 4,250 trucks."""


def picture(colour="teal", size=(640, 240)):
    buffer = io.BytesIO()
    Image.new("RGB", size, colour).save(buffer, "PNG")
    return buffer.getvalue()


def make(evidence_id, tool="get_data", provider="sec", inputs=(), arguments=None, source=None, **result):
    source = Source(provider=provider, retrieved_at="2025-03-01T12:00:00+00:00", **(source or {}))
    return Evidence(
        id=evidence_id,
        tool=tool,
        arguments=arguments or {},
        inputs=list(inputs),
        result=Result(source=source, **result),
    )


def _year(year, end, revenue, gross_profit, net_income, eps):
    amounts = {"revenue": revenue * 10**6, "gross_profit": gross_profit * 10**6, "net_income": net_income * 10**6}
    return {"key": f"FY{year}", "period_end": end, **amounts, "eps_diluted": eps, "goodwill": None}


EVIDENCE = {
    evidence.id: evidence
    for evidence in [
        make(
            "E1",
            "get_income_statement",
            title="NVDA income statement",
            source={"as_of": "2025-02-26"},
            rows=[
                _year(2025, "2025-01-26", 130_497, 97_858, 72_880, 2.94),
                _year(2024, "2024-01-28", 60_922, 44_301, 29_760, 1.19),
                _year(2023, "2023-01-29", 26_974, 15_356, 4_368, 0.17),
            ],
            units=dict.fromkeys(["revenue", "gross_profit", "net_income"], "USD") | {"eps_diluted": "USD/share"},
            origins={"FY2025": {"revenue": TEN_K}},
        ),
        make(
            "E2",
            provider="yahoo",
            title="Halvern quote",
            values={"price": 50.0, "change_percent": -0.1204, "growth": 0.08, "margin": 0.75, "pe_ratio": 45.23}
            | {"net_income": -163e6, "var": 0.032, "max_drawdown": -0.66, "shares": 105e6, "rsi": 62.3, "coupon": 4.5},
            units={"price": "USD", "net_income": "USD", "pe_ratio": "multiple", "shares": "shares", "rsi": "points"}
            | dict.fromkeys(["change_percent", "growth", "margin", "var", "max_drawdown"], "fraction")
            | {"coupon": "percent"},
        ),
        make(
            "E3",
            title="Peers",
            rows=[
                {"key": "HVC-B", "market_cap": 4.8e9, "currency": "USD", "weight": 0.6},
                {"key": "OSTR.L", "market_cap": 2.1e10, "currency": "GBP", "weight": 0.4},
            ],
            units={"market_cap": "{currency}", "weight": "fraction"},
        ),
        make("E4", values={"price": 250.0, "eps": 0.25}, units={"price": "GBp", "eps": "USD/share"}),
        make("E5", "get_fx_rate", values={"base": "GBP", "quote": "USD", "rate": 1.25}, units={"rate": "USD"}),
        make("E6", "read_filing", title="Halvern 10-K", passages=[Passage(text=FILING, title="Item 7", origin=TEN_K)]),
        make(
            "E7",
            "run_python",
            "python",
            ["E8"],
            title="Python",
            values={"fair_value": 61.237, "target": 57.0, "upside_pct": 22.5, "sales_bn": 3.214, "text": "up 57%"}
            | {"paths": [1.5, 2.5]},
            output="price 57.00",
            figures=[Artifact(name="../x.png", media_type="image/png", caption="Closes", data=picture())],
            calculation=Calculation(code="def main(): ...", seed=7, assumed=["target"]),
        ),
        make(
            "E8",
            "get_price_history",
            "sample",
            title="Halvern prices",
            source={"sample": True, "as_of": "2025-02-14"},
            rows=[{"key": f"2025-02-{day}", "close": close} for day, close in ((12, 62.5), (13, 55.0), (14, 50.0))],
            units={"close": "USD"},
        ),
    ]
}


def checked(markdown, *more, partial=False):
    return read(markdown, (EVIDENCE | {evidence.id: evidence for evidence in more}).get, partial=partial)


def statuses(markdown, *more):
    return [claim.status for claim in checked(markdown, *more).claims]
