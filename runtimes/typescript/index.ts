export { draw } from "./chance";
export { type Car, Driver } from "./driver";
export { ground, type Point, type Pose, Track } from "./track";
export { standings, Tracker, type TrackerEvent } from "./tracker";
export { type TownCar, Traffic } from "./traffic";
