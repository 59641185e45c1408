"""From one document or a resumable batch to keyphrases, and their output formats."""
