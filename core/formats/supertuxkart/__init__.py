"""SuperTuxKart's tracks."""
