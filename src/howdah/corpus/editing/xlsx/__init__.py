"""Changes cells in the XML of one sheet, and copies all else. No library keeps a whole workbook. Start at editor.py."""
