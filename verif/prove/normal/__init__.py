"""The normal form of a term, given the facts that hold where it stands."""
