@tool
class_name TrackwrightMarker
extends Node3D
## A boost, an item or any other marker of a level. It faces +Z. [TrackwrightLevel] makes these.

## A racer has driven onto it.
signal touched(racer: Node)

var id: int
## "boost", "item", or a word of your own.
var kind: String
## Its width in metres.
var size: float
## The custom properties that it has in Blender.
var properties: Dictionary
## Its height over the road.
var above: float
## Set this to false, and racers pass it by.
var active: bool = true
