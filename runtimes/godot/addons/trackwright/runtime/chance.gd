class_name TrackwrightChance
extends RefCounted
## Chance that a seed decides.

const LOW_BITS: int = 0xffffffff


## From 0 up to 1, and the same in every runtime for the same four 32-bit integers.
static func draw(race_seed: int, a: int, b: int, c: int) -> float:
	var bits: int = 0
	for key: int in [race_seed, a, b, c]:
		bits = (((bits ^ key) & LOW_BITS) + 0x9e3779b9) & LOW_BITS
		bits = ((bits ^ (bits >> 16)) * 0x21f0aaad) & LOW_BITS
		bits = ((bits ^ (bits >> 15)) * 0x735a2d97) & LOW_BITS
		bits ^= bits >> 15
	return bits / (LOW_BITS + 1.0)
