// What the page's scripts find ready, for the type checker.
/// <reference types="phaser" />

declare const Trackwright: typeof import("../typescript/index");
declare const DATA: {
  level: Json;
  map: object;
  vehicle: Record<string, number>;
  scenery: { surfaces: Going[]; background: number; patches: number[][]; triangles: string };
};

type Json = import("../typescript/sector").Json;
type Point = import("../typescript/index").Point;
type Pose = import("../typescript/index").Pose;
type Track = import("../typescript/index").Track;
/** The shares of its grip and of its top speed that a surface leaves a car. */
type Going = { grip: number; speed: number };
/** Each from -1 to 1. Positive is forwards, and to the left. */
type Controls = { throttle: number; steer: number };
type Wall = { from: Point; to: Point; height: number };
