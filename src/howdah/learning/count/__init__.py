"""The sums: counting them, adding them up, and keeping them within memory."""
