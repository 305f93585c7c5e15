"""`audit`: finds the training documents whose labels are most likely wrong."""
