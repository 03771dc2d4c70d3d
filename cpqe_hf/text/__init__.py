"""Chinese and English words, sentences and scripts."""
