"""The public edition of a record, which holds nothing of a designated file."""
