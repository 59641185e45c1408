"""The methods. Each scores the occurrences of candidate phrases."""
