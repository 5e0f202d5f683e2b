"""Earthworks: the heights between which the ground must lie, near roads and far from them."""
