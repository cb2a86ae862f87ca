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
    industry_revenue="""RealEstateRevenueNet UtilityRevenue RegulatedOperatingRevenue ElectricUtilityRevenue
        OilAndGasRevenue HealthCareOrganizationRevenue FinancialServicesRevenue RevenueMineralSales
        SalesRevenueEnergyServices OilAndGasSalesRevenue RefiningAndMarketingRevenue ElectricDomesticRegulatedRevenue
        ElectricalGenerationRevenue""",
    rental_income="OperatingLeaseLeaseIncome OperatingLeasesIncomeStatementLeaseRevenue",
    premiums_earned="""PremiumsEarnedNet PremiumsEarnedNetPropertyAndCasualty PremiumsEarnedNetAccidentAndHealth
        PremiumsEarnedNetLife HealthCareOrganizationPremiumRevenue""",
    claims_incurred="""PolicyholderBenefitsAndClaimsIncurredNet IncurredClaimsPropertyCasualtyAndLiability""",
    medical_claims="PolicyholderBenefitsAndClaimsIncurredHealthCare",
    other_claims="PolicyholderBenefitsAndClaimsIncurredOther",
    continuing_income="""IncomeLossFromContinuingOperations
        IncomeLossFromContinuingOperationsIncludingPortionAttributableToNoncontrollingInterest""",
    investment_income="NetInvestmentIncome",
    provision_for_credit_losses="""ProvisionForLoanLeaseAndOtherLosses ProvisionForLoanAndLeaseLosses
        ProvisionForLoanLossesExpensed FinancingReceivableExcludingAccruedInterestCreditLossExpenseReversal""",
    noninterest_expense="NoninterestExpense",
    all_costs="CostsAndExpenses BenefitsLossesAndExpenses",
    operating_expenses="OperatingExpenses",
    nonoperating_income="NonoperatingIncomeExpense",
    other_nonoperating_income="OtherNonoperatingIncomeExpense",
    net_nonoperating_interest="InterestIncomeExpenseNonoperatingNet",
    interest_income="InvestmentIncomeInterest InvestmentIncomeInterestAndDividend InterestAndDividendIncomeOperating",
    interest_paid="InterestPaidNet InterestPaid",
    interest_on_deposits="InterestExpenseDeposits",
    interest_on_borrowings="InterestExpenseBorrowings InterestExpenseLongTermDebt",
    equity_method_income="IncomeLossFromEquityMethodInvestments",
    discontinued_income="""IncomeLossFromDiscontinuedOperationsNetOfTax
        IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToReportingEntity""",
    preferred_dividends="""PreferredStockDividendsAndOtherAdjustments PreferredStockDividendsIncomeStatementImpact
        PreferredStockDividends DividendsPreferredStock DividendsPreferredStockCash""",
    property_gains="""GainsLossesOnSalesOfInvestmentRealEstate GainLossOnSaleOfProperties
        GainLossOnSaleOfPropertiesNetOfApplicableIncomeTaxes GainLossOnSaleOfPropertyPlantEquipment""",
    property_impairment="ImpairmentOfRealEstate",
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
    cash_equivalents="CashEquivalentsAtCarryingValue",
    bank_cash="CashCashEquivalentsAndFederalFundsSold CashAndDueFromBanks",
    short_term_investments="""ShortTermInvestments MarketableSecuritiesCurrent
        AvailableForSaleSecuritiesCurrent AvailableForSaleSecuritiesDebtSecuritiesCurrent
        DebtSecuritiesAvailableForSaleExcludingAccruedInterestCurrent""",
    current_trading_securities="TradingSecuritiesCurrent TradingSecuritiesDebtCurrent EquitySecuritiesFvNi",
    current_held_securities="HeldToMaturitySecuritiesCurrent",
    other_short_term_investments="OtherShortTermInvestments",
    long_term_investments="""MarketableSecuritiesNoncurrent LongTermInvestments AvailableForSaleSecuritiesNoncurrent
        AvailableForSaleSecuritiesDebtSecuritiesNoncurrent
        DebtSecuritiesAvailableForSaleExcludingAccruedInterestNoncurrent HeldToMaturitySecuritiesNoncurrent
        OtherLongTermInvestments""",
    loans="""LoansAndLeasesReceivableNetReportedAmount
        FinancingReceivableExcludingAccruedInterestAfterAllowanceForCreditLoss NotesReceivableNet""",
    gross_loans="LoansAndLeasesReceivableNetOfDeferredIncome",
    loan_allowance="LoansAndLeasesReceivableAllowance",
    deposits="Deposits",
    interest_bearing_deposits="InterestBearingDepositLiabilities",
    noninterest_bearing_deposits="NoninterestBearingDepositLiabilities",
    insurance_reserves="""LiabilityForFuturePolicyBenefitsAndUnpaidClaimsAndClaimsAdjustmentExpense
        LiabilityForFuturePolicyBenefits LiabilityForClaimsAndClaimsAdjustmentExpense""",
    real_estate="RealEstateInvestmentPropertyNet",
    finished_goods="InventoryFinishedGoodsNetOfReserves InventoryFinishedGoods RetailRelatedInventoryMerchandise",
    work_in_process="InventoryWorkInProcessNetOfReserves InventoryWorkInProcess",
    raw_materials="""InventoryRawMaterialsAndSuppliesNetOfReserves InventoryRawMaterialsNetOfReserves
        InventoryRawMaterialsAndSupplies InventoryRawMaterials""",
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
    liabilities_and_equity="LiabilitiesAndStockholdersEquity LiabilitiesAndPartnersCapital",
    deferred_revenue="ContractWithCustomerLiabilityCurrent DeferredRevenueCurrent",
    lease_liabilities="OperatingLeaseLiability",
    current_leases="OperatingLeaseLiabilityCurrent",
    noncurrent_leases="OperatingLeaseLiabilityNoncurrent",
    preferred_stock="""PreferredStockIncludingAdditionalPaidInCapitalNetOfDiscount
        PreferredStockIncludingAdditionalPaidInCapital PreferredStockValue PreferredStockValueOutstanding""",
    total_equity="StockholdersEquity PartnersCapital MembersEquity",
    group_equity="""StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest
        PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest""",
    minority_interest="MinorityInterest PartnersCapitalAttributableToNoncontrollingInterest",
    temporary_equity="""TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests
        TemporaryEquityCarryingAmountAttributableToParent RedeemableNoncontrollingInterestEquityCarryingAmount
        TemporaryEquityCarryingAmount""",
    retained_earnings="RetainedEarningsAccumulatedDeficit",
    all_debt="DebtLongtermAndShorttermCombinedAmount DebtAndCapitalLeaseObligations",
    current_debt="DebtCurrent",
    current_maturities="LongTermDebtCurrent LongTermDebtAndCapitalLeaseObligationsCurrent",
    short_term_borrowings="ShortTermBorrowings",
    commercial_paper="CommercialPaper",
    other_short_term_borrowings="""OtherShortTermBorrowings ShortTermBankLoansAndNotesPayable
        ShortTermNonBankLoansAndNotesPayable FederalHomeLoanBankAdvancesShortTerm""",
    current_convertibles="ConvertibleDebtCurrent ConvertibleNotesPayableCurrent",
    current_notes="NotesPayableCurrent SeniorNotesCurrent UnsecuredDebtCurrent",
    current_loans="LoansPayableCurrent SecuredDebtCurrent",
    current_credit_lines="LinesOfCreditCurrent",
    noncurrent_debt="LongTermDebtNoncurrent LongTermDebtAndCapitalLeaseObligations",
    noncurrent_debt_and_leases="LongTermDebtAndCapitalLeaseObligations",
    finance_leases="FinanceLeaseLiabilityNoncurrent FinanceLeaseLiability CapitalLeaseObligationsNoncurrent",
    long_term_debt_issued="ProceedsFromIssuanceOfLongTermDebt",
    term_debt="LongTermDebt LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities",
    noncurrent_convertibles="ConvertibleDebtNoncurrent ConvertibleLongTermNotesPayable",
    noncurrent_notes="LongTermNotesAndLoans LongTermNotesPayable SeniorLongTermNotes UnsecuredLongTermDebt",
    noncurrent_loans="LongTermLoansPayable SecuredLongTermDebt",
    noncurrent_credit_lines="LongTermLineOfCredit",
    noncurrent_other_debt="OtherLongTermDebtNoncurrent",
    current_other_debt="OtherLongTermDebtCurrent",
    refinanced_debt="ShortTermDebtRefinancedAmount",
    secured_debt="SecuredDebt",
    unsecured_debt="UnsecuredDebt",
    senior_notes="SeniorNotes",
    notes_payable="NotesPayable NotesAndLoansPayable",
    loans_payable="LoansPayable LoansPayableToBank",
    convertible_debt="ConvertibleDebt ConvertibleNotesPayable",
    credit_lines="LineOfCredit",
    subordinated_debt="SubordinatedDebt",
    junior_subordinated_debt="JuniorSubordinatedNotes JuniorSubordinatedDebentureOwedToUnconsolidatedSubsidiaryTrust",
    home_loan_bank_advances="AdvancesFromFederalHomeLoanBanks FederalHomeLoanBankAdvancesLongTerm",
    other_borrowings="OtherBorrowings OtherLongTermDebt",
    depreciation_and_amortization="""DepreciationDepletionAndAmortization DepreciationAmortizationAndAccretionNet
        DepreciationAndAmortization""",
    depreciation="Depreciation",
    amortization="AmortizationOfIntangibleAssets",
    stock_based_compensation="ShareBasedCompensation AllocatedShareBasedCompensationExpense",
    operating_cash_flow="""NetCashProvidedByUsedInOperatingActivities
        NetCashProvidedByUsedInOperatingActivitiesContinuingOperations""",
    capital_expenditure="PaymentsToAcquirePropertyPlantAndEquipment PaymentsToAcquireProductiveAssets",
    construction="PaymentsForConstructionInProcess",
    oil_and_gas_property="PaymentsToAcquireOilAndGasPropertyAndEquipment",
    drilling="PaymentsToExploreAndDevelopOilAndGasProperties",
    acquisitions="""PaymentsToAcquireBusinessesNetOfCashAcquired PaymentsToAcquireBusinessesGross
        PaymentsToAcquireBusinessesAndInterestInAffiliates PaymentsToAcquireIntangibleAssets""",
    securities_bought="""PaymentsToAcquireInvestments PaymentsToAcquireAvailableForSaleSecuritiesDebt
        PaymentsToAcquireMarketableSecurities PaymentsToAcquireAvailableForSaleSecurities
        PaymentsToAcquireShortTermInvestments PaymentsToAcquireHeldToMaturitySecurities""",
    property_development="PaymentsToDevelopRealEstateAssets PaymentsToAcquireAndDevelopRealEstate",
    improvements="PaymentsForCapitalImprovements",
    other_property_purchases="PaymentsToAcquireOtherPropertyPlantAndEquipment PaymentsToAcquireMachineryAndEquipment",
    working_capital_used="IncreaseDecreaseInOperatingCapital",
    more_receivables="""IncreaseDecreaseInAccountsReceivable IncreaseDecreaseInReceivables
        IncreaseDecreaseInAccountsAndNotesReceivable IncreaseDecreaseInAccountsAndOtherReceivables""",
    more_other_receivables="IncreaseDecreaseInOtherReceivables",
    more_inventory="IncreaseDecreaseInInventories IncreaseDecreaseInRetailRelatedInventories",
    more_prepaid="IncreaseDecreaseInPrepaidDeferredExpenseAndOtherAssets IncreaseDecreaseInPrepaidExpense",
    more_other_assets="IncreaseDecreaseInOtherOperatingAssets IncreaseDecreaseInOtherCurrentAssets",
    more_other_capital="IncreaseDecreaseInOtherOperatingCapitalNet",
    more_payables="""IncreaseDecreaseInAccountsPayable IncreaseDecreaseInAccountsPayableTrade
        IncreaseDecreaseInAccountsPayableAndAccruedLiabilities""",
    more_accruals="""IncreaseDecreaseInAccruedLiabilities
        IncreaseDecreaseInAccruedLiabilitiesAndOtherOperatingLiabilities""",
    more_accrued_pay="IncreaseDecreaseInEmployeeRelatedLiabilities",
    more_taxes_payable="IncreaseDecreaseInAccruedIncomeTaxesPayable IncreaseDecreaseInAccruedTaxesPayable",
    more_deferred_revenue="IncreaseDecreaseInContractWithCustomerLiability IncreaseDecreaseInDeferredRevenue",
    more_other_liabilities="""IncreaseDecreaseInOtherOperatingLiabilities IncreaseDecreaseInOtherCurrentLiabilities
        IncreaseDecreaseInOtherNoncurrentLiabilities""",
    change_in_cash="""
        CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsPeriodIncreaseDecreaseIncludingExchangeRateEffect
        CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsPeriodIncreaseDecreaseExcludingExchangeRateEffect
        CashAndCashEquivalentsPeriodIncreaseDecrease""",
    exchange_rate_effect="""EffectOfExchangeRateOnCashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents
        EffectOfExchangeRateOnCashAndCashEquivalents""",
    discontinued_cash_flow="NetCashProvidedByUsedInDiscontinuedOperations",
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
    liabilities_and_equity="EquityAndLiabilities",
    interest_income="FinanceIncome",
    deferred_revenue="CurrentContractLiabilities",
    lease_liabilities="LeaseLiabilities",
    current_leases="CurrentLeaseLiabilities",
    noncurrent_leases="NoncurrentLeaseLiabilities",
    deposits="DepositsFromCustomers",
    loans="LoansAndAdvancesToCustomers",
    premiums_earned="InsuranceRevenue",
    real_estate="InvestmentProperty",
    rental_income="RentalIncomeFromInvestmentProperty",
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
OTHER_CAPITAL_SPENDING = ("construction", "oil_and_gas_property", "drilling", "property_development", "improvements")
PAYMENTS = (
    *(name for name, measure in MEASURES.items() if measure.paid),
    *OTHER_CAPITAL_SPENDING,
    *("other_property_purchases", "interest_expense", "interest_paid", "preferred_dividends"),
)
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
