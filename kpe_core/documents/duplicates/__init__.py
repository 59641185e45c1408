"""Records of the same work: finding them, merging them and counting them."""
