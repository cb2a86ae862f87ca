"""Revenue and profit by segment, product and region, from the inline XBRL of periodic reports."""
