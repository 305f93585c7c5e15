"""CSV and TSV. Arrow is the one parser. It forgives misplaced quotes, so those are checked first."""
