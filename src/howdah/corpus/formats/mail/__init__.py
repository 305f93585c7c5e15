"""Mail: single messages, mbox files and Maildirs."""
