"""The local pages on which a person marks pictures and decides flags."""
