"""The sample level, which both sample.blend and the Add Sample Level button are made from."""
