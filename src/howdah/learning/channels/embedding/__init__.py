"""The channel of a text's vector, which a pretrained encoder gives."""
