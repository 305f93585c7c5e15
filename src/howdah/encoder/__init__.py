"""A pretrained sentence encoder: finding its files, and running it. Its libraries are imported on first use."""
