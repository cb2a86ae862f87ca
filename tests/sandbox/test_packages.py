"""One real job with each package, checked against a closed form."""

import math

import pytest

from sandbox import guide, packages
from sandbox.inside import failures
from sandbox.levels import strongest
from tests.sandbox.support import need_level
from tests.support.shared import skip_outside_ci

LINE = "x = np.arange(60.0)[:, None]; y = 2 * x[:, 0] + 1; "
DAYS = "days = pd.date_range('2024-01-01', periods=60); "
# Uncorrelated, with variances of 1 to 4: the least variance is at weights of 0.8 and 0.2.
RETURNS = "r = pd.DataFrame({'A': [1, -1, 1, -1] * 9, 'B': [2, 2, -2, -2] * 9}) / 100; "

JOBS = {
    "NumPy": ("answer = np.linalg.solve([[2, 1], [1, 3]], [5, 10])[1]", 3),
    "pandas": ("answer = pd.Series([100, 110, 121]).pct_change().mean()", 0.1),
    "SciPy": ("answer = optimize.brentq(lambda z: stats.norm.cdf(z) - 0.975, 0, 5) * scipy.special.gamma(2)", 1.96),
    "Matplotlib": ("answer = plt.hist([1, 1, 2], bins=2)[0][0]", 2),
    "seaborn": ("answer = sns.barplot(x=['a', 'a'], y=[1, 3]).patches[0].get_height()", 2),
    "Plotly": ("figure = px.line(y=[1, 2, 3]); figure.show(); answer = sum(figure.data[0].y)", 6),
    "statsmodels": (LINE + "answer = sm.OLS(y, sm.add_constant(x)).fit().params[1]", 2),
    "arch": ("answer = arch_model(np.tile([2.0, -2.0], 200), vol='Constant').fit(disp='off').params['sigma2']", 4),
    "pmdarima": (LINE + "answer = pm.ARIMA((0, 1, 0)).fit(y + np.sin(y) / 100).predict(1)[0]", 121),
    "Prophet": (
        LINE + DAYS + "model = Prophet(uncertainty_samples=0).fit(pd.DataFrame({'ds': days, 'y': y + np.sin(y) / 10}));"
        "answer = model.predict(model.make_future_dataframe(1)).yhat.iloc[-1]",
        121,
    ),
    "hmmlearn": (
        "x = np.repeat([0, 10], 100) + np.random.normal(0, 0.01, 200);"
        "answer = hmm.GaussianHMM(2, random_state=1).fit(x[:, None]).means_.max()",
        10,
    ),
    "scikit-learn": (LINE + "answer = sklearn.linear_model.LinearRegression().fit(x, y).coef_[0]", 2),
    "XGBoost": (LINE + "answer = xgb.XGBRegressor().fit(x, 5.0 * (y > 60)).predict(x)[-1]", 5),
    "LightGBM": (LINE + "answer = lgb.LGBMRegressor(verbose=-1).fit(x, 5.0 * (y > 60)).predict(x)[-1]", 5),
    "CVXPY": ("w = cp.Variable(); cp.Problem(cp.Minimize(w**2 + 4 * (1 - w) ** 2)).solve(); answer = w.value", 0.8),
    "PyPortfolioOpt": (RETURNS + "answer = EfficientFrontier(None, r.cov()).min_volatility()['A']", 0.8),
    "Riskfolio-Lib": (
        RETURNS + "p = rp.Portfolio(returns=r); p.assets_stats(); answer = p.optimization(obj='MinRisk').iloc[0, 0]",
        0.8,
    ),
    "yfinance": (
        "bar = pd.DataFrame({'Open': [8.0], 'High': 12.0, 'Low': 6.0, 'Close': 10.0, 'Adj Close': 5.0, 'Volume': 1});"
        "answer = yf.utils.auto_adjust(bar).Open[0]",
        4,
    ),
    "ta": ("answer = ta.trend.sma_indicator(pd.Series([1.0, 2, 3, 4]), 3).iloc[-1]", 3),
    "mplfinance": (
        DAYS + "mpf.plot(pd.DataFrame({'Open': 1, 'High': 3, 'Low': 1, 'Close': 2}, days), type='candle');"
        "answer = len(plt.figure(1).axes[0].collections[1].get_paths())",
        60,
    ),
    "vectorbt": ("answer = vbt.nb.nancumsum_nb(np.array([[40.0], [np.nan], [2.0]]))[-1, 0]", 42),
    "DuckDB": (
        "t = pd.DataFrame({'x': [40, 2]}); answer = duckdb.sql('select sum(x) from t').fetchall()[0][0]",
        42,
    ),
    "Polars": ("answer = pl.DataFrame({'k': [1, 1], 'x': [40, 2]}).group_by('k').sum()['x'][0]", 42),
    "SymPy": ("x = sympy.Symbol('x'); answer = sympy.integrate(1 / x, (x, 1, 2))", math.log(2)),
    "NetworkX": ("answer = nx.shortest_path_length(nx.cycle_graph(10), 0, 7)", 3),
    "Numba": (
        "@numba.njit(parallel=True)\ndef total(n):\n    s = 0\n    for i in numba.prange(n): s += i\n    return s\n"
        "answer = total(101)",
        5050,
    ),
    "openpyxl": (
        "book = openpyxl.Workbook(); book.active['A1'] = 42; book.save('a.xlsx');"
        "answer = openpyxl.load_workbook('a.xlsx').active['A1'].value",
        42,
    ),
    "XlsxWriter": (
        "book = xlsxwriter.Workbook('a.xlsx'); book.add_worksheet().write_column(0, 0, ['x', 42]); book.close();"
        "answer = pd.read_excel('a.xlsx').x[0]",
        42,
    ),
    "python-docx": (
        "d = Document(); d.add_paragraph('42'); d.save('a.docx'); answer = Document('a.docx').paragraphs[0].text",
        42,
    ),
}
# These start threads or programs, or read /proc and /sys, which is where the two levels differ.
ALSO_UNDER_LANDLOCK = ("Prophet", "DuckDB", "Polars", "XlsxWriter")


def test_there_is_a_job_for_each_of_the_29_packages():
    assert JOBS.keys() == packages.PACKAGES.keys()
    assert len(JOBS) == 29


@pytest.mark.parametrize(
    ("package", "level"), [*((name, None) for name in JOBS), *((n, "landlock") for n in ALSO_UNDER_LANDLOCK)]
)
def test_a_real_job_gives_the_known_answer(sandboxes, package, level):
    if package not in packages.installed():
        skip_outside_ci(f"{package} is not installed")
    need_level("landlock")
    code, expected = JOBS[package]
    request = {"code": f"{code}\ndef main(): return float(answer)", "context": {}}
    sandbox = sandboxes(level or strongest().level)
    if not level:
        sandbox.warm()  # As a server's is, so each package meets the libraries already loaded.
    reply = sandbox.submit(request, 200, seed=1)
    assert reply.success, f"{reply.error}\n{reply.output}"
    assert reply.result == pytest.approx(expected, rel=0.005)


def test_a_package_is_loaded_only_on_first_use(succeed):
    code = "import sys\nprint('yfinance' in sys.modules)\nyf.utils\nprint('yfinance' in sys.modules)"
    assert succeed(code).output == "False\nTrue\n"


def test_a_missing_package_is_an_absent_name_that_the_prompt_leaves_out(monkeypatch):
    monkeypatch.setitem(packages.PACKAGES, "Absent", {"ab": "vquant_absent_package"})
    packages.installed.cache_clear()
    assert "Absent" not in packages.installed()
    assert "np (NumPy)" in guide.prompt_text()
    assert "Absent" not in guide.prompt_text()
    assert failures.describe(NameError("name 'ab' is not defined", name="ab"), 0).endswith("not installed here.")


@pytest.mark.parametrize("call", ["yf.download('NVDA')", "yf.Ticker('NVDA').history()", "yf.Ticker('NVDA').info"])
def test_yfinance_fails_with_a_pointer_to_market(run, call):
    need_level("namespaces")
    assert "no network. Fetch data with market." in run(call).error
