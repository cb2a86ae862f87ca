"""Real companies, with the main lines of a few of their reports typed in. Sums and share counts are in millions."""

from tests.support.sec import Company, Filing

PRETAX_INCOME = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"

NVIDIA_10K_2025 = (
    Filing("0001045810-25-000023", "10-K", "2025-02-26", "2025-01-26", "nvda-20250126.htm", fiscal="FY2025")
    .table(
        ["2024-01-29/2025-01-26", "2023-01-30/2024-01-28", "2022-01-31/2023-01-29"],
        Revenues=[130_497, 60_922, 26_974],
        CostOfRevenue=[32_639, 16_621, 11_618],
        GrossProfit=[97_858, 44_301, 15_356],
        OperatingIncomeLoss=[81_453, 32_972, 4_224],
        **{PRETAX_INCOME: [84_026, 33_818, 4_181]},
        IncomeTaxExpenseBenefit=[11_146, 4_058, -187],
        NetIncomeLoss=[72_880, 29_760, 4_368],
        EarningsPerShareDiluted=[2.94, 1.19, 0.17],
        WeightedAverageNumberOfDilutedSharesOutstanding=[24_804, 24_940, 25_070],
        DepreciationDepletionAndAmortization=[1_864, 1_508, 1_544],
        ShareBasedCompensation=[4_737, 3_549, 2_709],
        NetCashProvidedByUsedInOperatingActivities=[64_089, 28_090, 5_641],
        PaymentsToAcquireProductiveAssets=[3_236, 1_069, 1_833],
    )
    .table(
        ["2025-01-26", "2024-01-28"],
        CashAndCashEquivalentsAtCarryingValue=[8_589, 7_280],
        MarketableSecuritiesCurrent=[34_621, 18_704],
        AssetsCurrent=[80_126, 44_345],
        Assets=[111_601, 65_728],
        DebtCurrent=[0, 1_250],
        LongTermDebtCurrent=[0, 1_250],
        LiabilitiesCurrent=[18_047, 10_631],
        LongTermDebtNoncurrent=[8_463, 8_459],
        Liabilities=[32_274, 22_750],
        StockholdersEquity=[79_327, 42_978],
    )
    .table(["2025-02-21"], EntityCommonStockSharesOutstanding=[24_400])
)
NVIDIA_10Q_2025Q3 = (
    Filing("0001045810-24-000316", "10-Q", "2024-11-20", "2024-10-27", "nvda-20241027.htm", fiscal="FY2025Q3")
    .table(
        ["2024-07-29/2024-10-27", "2023-07-31/2023-10-29", "2024-01-29/2024-10-27", "2023-01-30/2023-10-29"],
        Revenues=[35_082, 18_120, 91_166, 38_819],
        CostOfRevenue=[8_926, 4_720, 22_031, 11_309],
        GrossProfit=[26_156, 13_400, 69_135, 27_510],
        OperatingIncomeLoss=[21_869, 10_417, 57_419, 19_358],
        NetIncomeLoss=[19_309, 9_243, 50_789, 17_475],
        EarningsPerShareDiluted=[0.78, 0.37, 2.04, 0.70],
        WeightedAverageNumberOfDilutedSharesOutstanding=[24_774, 24_940, 24_837, 24_940],
        NetCashProvidedByUsedInOperatingActivities=[None, None, 47_460, 16_591],
        PaymentsToAcquireProductiveAssets=[None, None, 2_159, 815],
    )
    .table(["2024-10-27", "2024-01-28"], Assets=[96_013, 65_728], StockholdersEquity=[65_899, 42_978])
    .table(["2024-11-15"], EntityCommonStockSharesOutstanding=[24_490])
)
NVIDIA_10Q_2025Q2 = (
    Filing("0001045810-24-000264", "10-Q", "2024-08-28", "2024-07-28", "nvda-20240728.htm", fiscal="FY2025Q2")
    .table(
        ["2024-04-29/2024-07-28", "2023-05-01/2023-07-30", "2024-01-29/2024-07-28", "2023-01-30/2023-07-30"],
        Revenues=[30_040, 13_507, 56_084, 20_699],
        NetIncomeLoss=[16_599, 6_188, 31_480, 8_232],
        EarningsPerShareDiluted=[0.67, 0.25, 1.27, 0.33],
        WeightedAverageNumberOfDilutedSharesOutstanding=[24_848, 24_994, 24_869, 24_948],
        NetCashProvidedByUsedInOperatingActivities=[None, None, 29_833, 9_259],
    )
    .table(["2024-07-28", "2024-01-28"], Assets=[85_227, 65_728], StockholdersEquity=[58_157, 42_978])
    .table(["2024-08-23"], EntityCommonStockSharesOutstanding=[24_530])
)
# NVIDIA split its shares ten for one in June 2024, after the reports below.
NVIDIA_10Q_2025Q1 = (
    Filing("0001045810-24-000124", "10-Q", "2024-05-29", "2024-04-28", "nvda-20240428.htm", fiscal="FY2025Q1")
    .table(
        ["2024-01-29/2024-04-28", "2023-01-30/2023-04-30"],
        Revenues=[26_044, 7_192],
        NetIncomeLoss=[14_881, 2_043],
        EarningsPerShareDiluted=[5.98, 0.82],
        WeightedAverageNumberOfDilutedSharesOutstanding=[2_489, 2_490],
        NetCashProvidedByUsedInOperatingActivities=[15_345, 2_911],
    )
    .table(["2024-04-28", "2024-01-28"], Assets=[77_072, 65_728], StockholdersEquity=[49_142, 42_978])
    .table(["2024-05-24"], EntityCommonStockSharesOutstanding=[2_460])
)
NVIDIA_10K_2024 = (
    Filing("0001045810-24-000029", "10-K", "2024-02-21", "2024-01-28", "nvda-20240128.htm", fiscal="FY2024")
    .table(
        ["2023-01-30/2024-01-28", "2022-01-31/2023-01-29", "2021-02-01/2022-01-30"],
        Revenues=[60_922, 26_974, 26_914],
        NetIncomeLoss=[29_760, 4_368, 9_752],
        EarningsPerShareDiluted=[11.93, 1.74, 3.85],
        WeightedAverageNumberOfDilutedSharesOutstanding=[2_494, 2_507, 2_535],
        NetCashProvidedByUsedInOperatingActivities=[28_090, 5_641, 9_108],
    )
    .table(["2024-01-28", "2023-01-29"], Assets=[65_728, 41_182], StockholdersEquity=[42_978, 22_101])
)
NVIDIA_10Q_2024Q3 = Filing(
    "0001045810-23-000227", "10-Q", "2023-11-21", "2023-10-29", "nvda-20231029.htm", fiscal="FY2024Q3"
).table(
    ["2023-07-31/2023-10-29", "2023-01-30/2023-10-29"],
    Revenues=[18_120, 38_819],
    NetIncomeLoss=[9_243, 17_475],
    EarningsPerShareDiluted=[3.71, 7.01],
    WeightedAverageNumberOfDilutedSharesOutstanding=[2_494, 2_494],
)
NVIDIA_10Q_2024Q2 = Filing(
    "0001045810-23-000175", "10-Q", "2023-08-28", "2023-07-30", "nvda-20230730.htm", fiscal="FY2024Q2"
).table(
    ["2023-05-01/2023-07-30", "2023-01-30/2023-07-30"],
    Revenues=[13_507, 20_699],
    NetIncomeLoss=[6_188, 8_232],
    EarningsPerShareDiluted=[2.48, 3.30],
    WeightedAverageNumberOfDilutedSharesOutstanding=[2_499, 2_495],
)
APPLE_10K_2024 = (
    Filing("0000320193-24-000123", "10-K", "2024-11-01", "2024-09-28", "aapl-20240928.htm", fiscal="FY2024")
    .table(
        ["2023-10-01/2024-09-28", "2022-09-25/2023-09-30", "2021-09-26/2022-09-24"],
        RevenueFromContractWithCustomerExcludingAssessedTax=[391_035, 383_285, 394_328],
        CostOfGoodsAndServicesSold=[210_352, 214_137, 223_546],
        GrossProfit=[180_683, 169_148, 170_782],
        OperatingIncomeLoss=[123_216, 114_301, 119_437],
        **{PRETAX_INCOME: [123_485, 113_736, 119_103]},
        IncomeTaxExpenseBenefit=[29_749, 16_741, 19_300],
        NetIncomeLoss=[93_736, 96_995, 99_803],
        EarningsPerShareDiluted=[6.08, 6.13, 6.11],
        WeightedAverageNumberOfDilutedSharesOutstanding=[15_408.095, 15_812.547, 16_325.819],
        DepreciationDepletionAndAmortization=[11_445, 11_519, 11_104],
        ShareBasedCompensation=[11_688, 10_833, 9_038],
        NetCashProvidedByUsedInOperatingActivities=[118_254, 110_543, 122_151],
        PaymentsToAcquirePropertyPlantAndEquipment=[9_447, 10_959, 10_708],
    )
    .table(
        ["2024-09-28", "2023-09-30"],
        CashAndCashEquivalentsAtCarryingValue=[29_943, 29_965],
        MarketableSecuritiesCurrent=[35_228, 31_590],
        AccountsReceivableNetCurrent=[33_410, 29_508],
        InventoryNet=[7_286, 6_331],
        AssetsCurrent=[152_987, 143_566],
        Assets=[364_980, 352_583],
        AccountsPayableCurrent=[68_960, 62_611],
        CommercialPaper=[9_967, 5_985],
        LongTermDebtCurrent=[10_912, 9_822],
        LiabilitiesCurrent=[176_392, 145_308],
        OperatingLeaseLiability=[11_534, None],
        LongTermDebtNoncurrent=[85_750, 95_281],
        Liabilities=[308_030, 290_437],
        StockholdersEquity=[56_950, 62_146],
    )
    .table(["2024-10-18"], EntityCommonStockSharesOutstanding=[15_115.823])
)
MICROSOFT_10K_2020 = (
    Filing("0001564590-20-034944", "10-K", "2020-07-31", "2020-06-30", "msft-10k_20200630.htm", fiscal="FY2020")
    .table(
        ["2019-07-01/2020-06-30", "2018-07-01/2019-06-30", "2017-07-01/2018-06-30"],
        RevenueFromContractWithCustomerExcludingAssessedTax=[143_015, 125_843, 110_360],
        OperatingIncomeLoss=[52_959, 42_959, 35_058],
        IncomeTaxExpenseBenefit=[8_755, 4_448, 19_903],
        NetIncomeLoss=[44_281, 39_240, 16_571],
        EarningsPerShareDiluted=[5.76, 5.06, 2.13],
        WeightedAverageNumberOfDilutedSharesOutstanding=[7_683, 7_753, 7_794],
        NetCashProvidedByUsedInOperatingActivities=[60_675, 52_185, 43_884],
        PaymentsToAcquirePropertyPlantAndEquipment=[15_441, 13_925, 11_632],
    )
    .table(
        ["2020-06-30", "2019-06-30"],
        CashAndCashEquivalentsAtCarryingValue=[13_576, 11_356],
        Assets=[301_311, 286_556],
        StockholdersEquity=[118_304, 102_330],
        CommonStockSharesOutstanding=[7_571, 7_643],
    )
)

NVIDIA = Company(
    "NVDA",
    1045810,
    "NVIDIA CORP",
    [
        NVIDIA_10K_2025,
        NVIDIA_10Q_2025Q3,
        NVIDIA_10Q_2025Q2,
        NVIDIA_10Q_2025Q1,
        NVIDIA_10K_2024,
        NVIDIA_10Q_2024Q3,
        NVIDIA_10Q_2024Q2,
    ],
)
APPLE = Company("AAPL", 320193, "Apple Inc.", [APPLE_10K_2024])
MICROSOFT = Company("MSFT", 789019, "MICROSOFT CORP", [MICROSOFT_10K_2020])

# In the SEC's order, which is by size. The last six have names that a question's ordinary words or another name fit.
COMPANIES = [
    APPLE,
    NVIDIA,
    MICROSOFT,
    Company("GOOGL", 1652044, "Alphabet Inc."),
    Company("AMZN", 1018724, "AMAZON COM INC"),
    Company("TSLA", 1318605, "Tesla, Inc."),
    Company("BRK-B", 1067983, "BERKSHIRE HATHAWAY INC"),
    Company("SPY", 884394, "SPDR S&P 500 ETF TRUST"),
    Company("COST", 909832, "COSTCO WHOLESALE CORP /NEW"),
    Company("MCD", 63908, "MCDONALDS CORP"),
    Company("AMD", 2488, "ADVANCED MICRO DEVICES INC"),
    Company("SHEL", 1306965, "Shell plc"),
    Company("MMM", 66740, "3M CO"),
    Company("SNOW", 1640147, "Snowflake Inc."),
    Company("IBKR", 1381197, "Interactive Brokers Group, Inc."),
    Company("TRNR", 1785056, "Interactive Strength, Inc."),
    Company("ROL", 84839, "ROLLINS INC"),
    Company("APLE", 1418121, "Apple Hospitality REIT, Inc."),
    Company("DJCO", 783412, "DAILY JOURNAL CORP"),
    Company("BEST", 1709505, "BEST Inc."),
]
