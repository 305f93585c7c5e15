"""Update, forget, merge and relabel: arithmetic on the sums, with no need of the old corpus."""
