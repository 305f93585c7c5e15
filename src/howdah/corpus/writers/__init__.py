"""Tables as CSV, TSV, JSON Lines, Parquet or label TAB text lines. No row becomes a Python object on its way."""
