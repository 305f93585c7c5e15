"""Results as people read them: sentences, terminal tables and HTML."""
