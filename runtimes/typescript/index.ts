export { draw } from "./chance";
