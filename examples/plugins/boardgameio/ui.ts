import { adaptBoard } from "./adapt-board.js";
import { Board } from "./board.js";
import "./ui.css";

export default adaptBoard(Board);
