"""What is particular to English: function words, stems, the lexicon and the tagger."""
