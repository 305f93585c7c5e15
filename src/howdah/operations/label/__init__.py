"""`label`: one person labels one text after another, and the model learns as they go. Start at session.py."""
