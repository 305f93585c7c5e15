"""The channels of a text's vector: that from a pretrained encoder, and that from the model's own word vectors."""
