// The section of script games. Those that do not load come first.
import { api } from "./api.js";
import { $, emptyRow, row } from "./dom.js";

/** @typedef {{name: string, version?: string, error?: string}} Script */

export async function refresh() {
  /** @type {{games: Script[]}} */
  const { games } = await api("games");
  games.sort((a, b) => Number(!a.error) - Number(!b.error));
  $("games").replaceChildren(...games.map((game) => row(game.name, game.version || "none", game.error ?? "")));
  if (games.length === 0) $("games").append(emptyRow("None in GAMES_DIR.", 3));
}
