"""Work against work: shortlist the candidates, then grade each pair with the matchers."""
