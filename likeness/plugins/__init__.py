"""Copyright plug-ins: adding, extracting, merging, evaluating and licensing them."""
