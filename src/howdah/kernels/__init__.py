"""Native code: fold and tokenize text, count it, score it. No files, no options, no weighting's formulas."""
