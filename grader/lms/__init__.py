"""Other systems' files: downloads, rosters, gradebooks and feedback for upload."""
