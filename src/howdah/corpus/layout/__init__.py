"""Where the text and the label are: in which row, column or folder, and how they are spelt."""
