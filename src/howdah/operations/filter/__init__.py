"""`filter`: keeps some documents of each file, in the file's own form."""
