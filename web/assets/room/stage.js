// Loads a game's board and keeps it drawn. A board that fails gives way to the plain one.

/** @import { Board, GameInfo, Host, Match, Mount } from "../../../types/parlor" */
import { h } from "../dom.js";
import { announce, toast } from "../notices.js";

const builtIn = new Set(["tictactoe", "marbles", "wordgrid"]);

/**
 * @param {Pick<Host, "move" | "name" | "headline">} table
 * @param {AbortSignal} signal
 */
export function createStage(table, signal) {
  const element = h("div", { class: "stage" });
  /** Names the board on show; a new match or a replay gets a new one. */
  let showing = "";
  /** @type {Match} */
  let latest;
  /** @type {Board | undefined} */
  let board;
  let mounts = 0;

  /** @type {Host} */
  const host = {
    ...table,
    announce,
    css(text) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(text);
      document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    },
  };

  function clear() {
    const old = board;
    mounts++;
    board = undefined;
    element.replaceChildren();
    document.adoptedStyleSheets = [];
    table.headline("");
    try {
      old?.destroy?.();
    } catch (error) {
      reportError(error);
    }
  }

  /** @type {(loading: Promise<{default: Mount}>, failed: (error: unknown) => void) => Promise<void>} */
  async function mount(loading, failed) {
    clear();
    const mine = mounts;
    try {
      const module = await loading;
      if (mine !== mounts) return;
      const root = h("div", { class: "board" });
      element.append(root);
      board = module.default(root, host);
      board.update(latest);
    } catch (error) {
      if (mine === mounts) failed(error);
    }
  }

  /** @param {unknown} error */
  function fallBack(error) {
    reportError(error);
    toast("This game's board failed, so here is a plain one. Refresh to try again.");
    mount(loadBuiltIn("plain"), reportError);
  }

  signal.addEventListener("abort", clear);
  return {
    element,
    /** @type {(match: Match | null, info: GameInfo | undefined, replay: boolean) => void} */
    show(match, info, replay) {
      const before = showing;
      showing = match ? `${match.match} ${replay}` : "";
      if (!match) {
        if (before) clear();
        return;
      }
      latest = match;
      if (showing !== before) {
        const loading = info?.ui
          ? import(new URL(info.ui, location.href).href)
          : loadBuiltIn(builtIn.has(match.game) ? match.game : "plain");
        mount(loading, fallBack);
        return;
      }
      try {
        board?.update(match);
      } catch (error) {
        fallBack(error);
      }
    },
  };
}

/** @type {Map<string, Promise<unknown>>} */
const styles = new Map();

/** @param {string} name */
async function loadBuiltIn(name) {
  if (!styles.has(name)) {
    styles.set(
      name,
      new Promise((done) =>
        document.head.append(h("link", { rel: "stylesheet", href: `boards/${name}.css`, onload: done, onerror: done })),
      ),
    );
  }
  const [module] = await Promise.all([import(`../boards/${name}.js`), styles.get(name)]);
  return module;
}
