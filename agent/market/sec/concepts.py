"""The XBRL concepts behind each line. Those of one line mean the same, and the first that a filing has is taken."""

from sandbox.vocabulary.measures import MEASURES


def name_lists(**lines: str) -> dict[str, tuple[str, ...]]:
    return {line: tuple(concepts.split()) for line, concepts in lines.items()}


US_GAAP = name_lists(
    revenue="""Revenues RevenuesNetOfInterestExpense RegulatedAndUnregulatedOperatingRevenue
        RevenueFromContractWithCustomerExcludingAssessedTax SalesRevenueNet
        RevenueFromContractWithCustomerIncludingAssessedTax""",
    goods_revenue="SalesRevenueGoodsNet",
    services_revenue="SalesRevenueServicesNet",
    premiums="PremiumsEarnedNet",
    net_interest_income="InterestIncomeExpenseNet",
    noninterest_income="NoninterestIncome",
    cost_of_revenue="CostOfRevenue CostOfGoodsAndServicesSold",
    cost_of_goods="CostOfGoodsSold",
    cost_of_services="CostOfServices",
    gross_profit="GrossProfit",
    research_and_development="""ResearchAndDevelopmentExpense
        ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost
        ResearchAndDevelopmentExpenseSoftwareExcludingAcquiredInProcessCost""",
    selling_general_and_administrative="SellingGeneralAndAdministrativeExpense",
    selling="SellingAndMarketingExpense SellingExpense MarketingExpense",
    administrative="GeneralAndAdministrativeExpense",
    operating_income="OperatingIncomeLoss",
    interest_expense="InterestExpenseNonoperating InterestExpense InterestAndDebtExpense InterestExpenseDebt",
    income_before_tax="""IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest
        IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethodInvestments""",
    income_tax="IncomeTaxExpenseBenefit",
    net_income="NetIncomeLoss",
    net_income_to_common="NetIncomeLossAvailableToCommonStockholdersBasic",
    group_profit="ProfitLoss",
    minority_profit="NetIncomeLossAttributableToNoncontrollingInterest",
    eps_basic="EarningsPerShareBasic EarningsPerShareBasicAndDiluted",
    eps_diluted="EarningsPerShareDiluted EarningsPerShareBasicAndDiluted",
    shares_basic="WeightedAverageNumberOfSharesOutstandingBasic WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
    shares_diluted="""WeightedAverageNumberOfDilutedSharesOutstanding
        WeightedAverageNumberOfShareOutstandingBasicAndDiluted""",
    shares_outstanding="CommonStockSharesOutstanding",
    split_ratio="StockholdersEquityNoteStockSplitConversionRatio1 StockholdersEquityNoteStockSplitConversionRatio",
    cash="CashAndCashEquivalentsAtCarryingValue",
    cash_with_restricted="""CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents
        CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsIncludingDisposalGroupAndDiscontinuedOperations""",
    cash_on_hand="Cash",
    short_term_investments="""ShortTermInvestments MarketableSecuritiesCurrent
        AvailableForSaleSecuritiesCurrent AvailableForSaleSecuritiesDebtSecuritiesCurrent""",
    current_debt_securities="DebtSecuritiesCurrent",
    cash_and_investments="CashCashEquivalentsAndShortTermInvestments",
    receivables="AccountsReceivableNetCurrent ReceivablesNetCurrent AccountsNotesAndLoansReceivableNetCurrent",
    inventory="InventoryNet InventoryNetOfAllowancesCustomerAdvancesAndProgressBillings",
    current_assets="AssetsCurrent",
    property_plant_equipment="""PropertyPlantAndEquipmentNet
        PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization""",
    long_lived_assets="NoncurrentAssets",
    goodwill="Goodwill",
    total_assets="Assets",
    accounts_payable="AccountsPayableCurrent AccountsPayableTradeCurrent",
    current_liabilities="LiabilitiesCurrent",
    total_liabilities="Liabilities",
    total_equity="StockholdersEquity",
    group_equity="StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
    minority_interest="MinorityInterest",
    temporary_equity="""TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests
        TemporaryEquityCarryingAmountAttributableToParent RedeemableNoncontrollingInterestEquityCarryingAmount""",
    retained_earnings="RetainedEarningsAccumulatedDeficit",
    all_debt="DebtLongtermAndShorttermCombinedAmount DebtAndCapitalLeaseObligations",
    current_debt="DebtCurrent",
    current_maturities="LongTermDebtCurrent LongTermDebtAndCapitalLeaseObligationsCurrent",
    short_term_borrowings="ShortTermBorrowings",
    commercial_paper="CommercialPaper",
    other_short_term_borrowings="OtherShortTermBorrowings ShortTermBankLoansAndNotesPayable",
    current_convertibles="ConvertibleDebtCurrent ConvertibleNotesPayableCurrent",
    current_notes="NotesPayableCurrent SeniorNotesCurrent UnsecuredDebtCurrent",
    current_loans="LoansPayableCurrent SecuredDebtCurrent",
    current_credit_lines="LinesOfCreditCurrent",
    noncurrent_debt="LongTermDebtNoncurrent LongTermDebtAndCapitalLeaseObligations",
    term_debt="LongTermDebt LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities",
    noncurrent_convertibles="ConvertibleDebtNoncurrent ConvertibleLongTermNotesPayable",
    noncurrent_notes="LongTermNotesAndLoans LongTermNotesPayable SeniorLongTermNotes UnsecuredLongTermDebt",
    noncurrent_loans="LongTermLoansPayable SecuredLongTermDebt",
    noncurrent_credit_lines="LongTermLineOfCredit",
    depreciation_and_amortization="""DepreciationDepletionAndAmortization DepreciationAmortizationAndAccretionNet
        DepreciationAndAmortization""",
    depreciation="Depreciation",
    amortization="AmortizationOfIntangibleAssets",
    stock_based_compensation="ShareBasedCompensation AllocatedShareBasedCompensationExpense",
    operating_cash_flow="""NetCashProvidedByUsedInOperatingActivities
        NetCashProvidedByUsedInOperatingActivitiesContinuingOperations""",
    capital_expenditure="PaymentsToAcquirePropertyPlantAndEquipment PaymentsToAcquireProductiveAssets",
    investing_cash_flow="""NetCashProvidedByUsedInInvestingActivities
        NetCashProvidedByUsedInInvestingActivitiesContinuingOperations""",
    dividends_paid="PaymentsOfDividendsCommonStock PaymentsOfDividends PaymentsOfOrdinaryDividends",
    share_repurchases="PaymentsForRepurchaseOfCommonStock",
    financing_cash_flow="""NetCashProvidedByUsedInFinancingActivities
        NetCashProvidedByUsedInFinancingActivitiesContinuingOperations""",
)

IFRS = name_lists(
    revenue="Revenue RevenueFromContractsWithCustomers",
    cost_of_revenue="CostOfSales",
    gross_profit="GrossProfit",
    research_and_development="ResearchAndDevelopmentExpense",
    selling_general_and_administrative="SellingGeneralAndAdministrativeExpense",
    selling="SalesAndMarketingExpense DistributionCosts",
    administrative="GeneralAndAdministrativeExpense AdministrativeExpense",
    operating_income="ProfitLossFromOperatingActivities",
    interest_expense="FinanceCosts InterestExpense",
    income_before_tax="ProfitLossBeforeTax",
    income_tax="IncomeTaxExpenseContinuingOperations",
    net_income="ProfitLossAttributableToOwnersOfParent",
    group_profit="ProfitLoss",
    minority_profit="ProfitLossAttributableToNoncontrollingInterests",
    eps_basic="BasicEarningsLossPerShare BasicAndDilutedEarningsLossPerShare",
    eps_diluted="DilutedEarningsLossPerShare BasicAndDilutedEarningsLossPerShare",
    shares_basic="WeightedAverageShares",
    shares_diluted="AdjustedWeightedAverageShares",
    shares_outstanding="NumberOfSharesOutstanding",
    cash="CashAndCashEquivalents",
    short_term_investments="CurrentInvestments",
    receivables="CurrentTradeReceivables TradeAndOtherCurrentReceivables",
    inventory="Inventories",
    current_assets="CurrentAssets",
    property_plant_equipment="PropertyPlantAndEquipment",
    long_lived_assets="""
        NoncurrentAssetsOtherThanFinancialInstrumentsDeferredTaxAssetsPostemploymentBenefitAssetsAndRightsArisingUnderInsuranceContracts
        NoncurrentAssets""",
    goodwill="Goodwill",
    total_assets="Assets",
    accounts_payable="TradeAndOtherCurrentPayablesToTradeSuppliers TradeAndOtherCurrentPayables",
    current_liabilities="CurrentLiabilities",
    total_liabilities="Liabilities",
    total_equity="EquityAttributableToOwnersOfParent",
    group_equity="Equity",
    minority_interest="NoncontrollingInterests",
    retained_earnings="RetainedEarnings",
    all_debt="Borrowings",
    current_debt="CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings",
    current_maturities="CurrentPortionOfLongtermBorrowings",
    short_term_borrowings="ShorttermBorrowings",
    current_notes="CurrentBondsIssuedAndCurrentPortionOfNoncurrentBondsIssued",
    noncurrent_loans="LongtermBorrowings NoncurrentPortionOfNoncurrentLoansReceived",
    noncurrent_notes="NoncurrentPortionOfNoncurrentBondsIssued",
    depreciation_and_amortization="DepreciationAndAmortisationExpense AdjustmentsForDepreciationAndAmortisationExpense",
    depreciation="AdjustmentsForDepreciationExpense DepreciationExpense",
    amortization="AdjustmentsForAmortisationExpense AmortisationExpense",
    stock_based_compensation="AdjustmentsForSharebasedPayments",
    operating_cash_flow="CashFlowsFromUsedInOperatingActivities",
    cash_from_operations="CashFlowsFromUsedInOperations",
    capital_expenditure="PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities",
    investing_cash_flow="CashFlowsFromUsedInInvestingActivities",
    dividends_paid="""DividendsPaidToEquityHoldersOfParentClassifiedAsFinancingActivities
        DividendsPaidClassifiedAsFinancingActivities""",
    share_repurchases="PaymentsToAcquireOrRedeemEntitysShares",
    financing_cash_flow="CashFlowsFromUsedInFinancingActivities",
)

TAXONOMIES = {"us-gaap": US_GAAP, "ifrs-full": IFRS}
PER_SHARE = tuple(name for name, measure in MEASURES.items() if measure.unit == "per_share")
SHARE_COUNTS = tuple(name for name, measure in MEASURES.items() if measure.unit == "shares")
# Every set of statements has one of these, so they show the company's periods, taxonomy and currency.
ANCHORS = ("revenue", "net_income", "group_profit", "operating_cash_flow")


def tagged_as(*lines: str) -> list[str]:
    """The concepts of these lines as a document's tags name them, in order of preference."""
    return [
        f"{taxonomy}:{concept}"
        for line in lines
        for taxonomy, concepts in TAXONOMIES.items()
        for concept in concepts.get(line, ())
    ]
