/** @typedef {import("./game.js").View} View */
/** @typedef {import("./game.js").Round} Round */

const STYLE = `
.lowball { display: grid; gap: 16px; width: 100%; grid-template-columns: 100%; text-align: center; }
.lowball p { margin: 0; }
.lowball-round { font-size: 1.25rem; font-weight: 700; }
.lowball-hint { color: var(--muted); }
.lowball-numbers { display: grid; grid-template-columns: repeat(auto-fit, minmax(44px, 1fr)); justify-self: center; gap: 6px; width: min(100%, 420px); }
.lowball-numbers[hidden] { display: none; }
.lowball .lowball-numbers button { min-width: 0; height: 72px; padding: 0; border-radius: 12px; font-size: 1.75rem; font-weight: 700; }
.lowball .lowball-numbers [aria-disabled="true"] { cursor: default; opacity: 0.55; }
.lowball .lowball-numbers [aria-pressed="true"] { background: var(--accent); color: var(--accent-text); opacity: 1; }
.lowball table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.lowball th, .lowball td { padding: 8px 4px; border-bottom: 1px solid var(--line); text-align: center; overflow-wrap: normal; }
.lowball thead th { color: var(--muted); font-size: 0.875rem; font-weight: 500; }
.lowball tr > :first-child { text-align: start; overflow-wrap: anywhere; }
.lowball tbody td:last-child { font-weight: 700; }
.lowball-scored { color: var(--good); font-weight: 700; }
.lowball-clashed { color: var(--muted); text-decoration: line-through; }
`;

/** @type {import("../../../types/parlor.js").Mount} */
export default function mount(root, host) {
  host.css(STYLE);
  const game = add(root, "div", "", "lowball");
  const heading = add(game, "p", "", "lowball-round");
  const hint = add(game, "p", "", "lowball-hint");
  const numbers = add(game, "div", "", "lowball-numbers");
  const news = add(game, "p");
  const table = add(game, "table");
  numbers.role = "group";
  numbers.ariaLabel = "Your number";
  table.ariaLabel = "Scores";

  /** @type {(round: Round) => string} */
  const result = ({ picks, winner }) => {
    const won = picks.find(({ seat }) => seat === winner);
    return won ? `${host.name(won.seat)} scored ${won.pick}.` : "Nobody had a number of their own.";
  };

  /** @type {(view: View, me: number | null, over: boolean) => void} */
  function drawScores(view, me, over) {
    const last = view.past.at(-1);
    table.replaceChildren();
    const header = add(add(table, "thead"), "tr");
    for (const title of ["Player", over ? "" : "This round", "Last round", "Score"]) if (title) add(header, "th", title);
    const body = add(table, "tbody");
    for (const { seat, score, ready } of view.players) {
      const row = add(body, "tr");
      const name = add(row, "th", host.name(seat) + (seat === me ? " (you)" : ""));
      name.setAttribute("scope", "row");
      name.style.color = `var(--seat-${seat})`;
      if (!over) add(row, "td", ready ? "Picked" : "Thinking", ready ? "" : "lowball-hint");
      const pick = last?.picks.find((entry) => entry.seat === seat)?.pick ?? null;
      const clashed = pick !== null && last?.picks.some((entry) => entry.seat !== seat && entry.pick === pick);
      if (last?.winner === seat) add(row, "td", `★ ${pick}`, "lowball-scored");
      else add(row, "td", String(pick ?? "–"), clashed ? "lowball-clashed" : "");
      add(row, "td", String(score));
    }
  }

  /** @type {number | undefined} */
  let roundsSeen;
  return {
    update(room) {
      /** @type {View} */
      const view = room.view;
      const over = room.outcome !== null && room.active.length === 0;
      const mayPick = room.seat !== null && room.active.includes(room.seat);
      heading.textContent = over ? "Final scores" : `Round ${Math.min(view.past.length + 1, view.rounds)} of ${view.rounds}`;
      hint.textContent =
        view.pick === null || over ? "The lowest number that nobody else picks scores its value." : `You picked ${view.pick}. Waiting for the others.`;

      // The buttons are made once, so that the keyboard's focus outlasts an update.
      numbers.hidden = room.seat === null || over;
      while (numbers.children.length < view.highest) {
        const pick = numbers.children.length + 1;
        const button = add(numbers, "button", String(pick));
        button.onclick = () => button.ariaDisabled === "false" && host.move({ pick });
      }
      [...numbers.children].forEach((button, i) => {
        button.ariaDisabled = String(!mayPick);
        button.ariaPressed = String(view.pick === i + 1);
      });

      const last = view.past.at(-1);
      news.hidden = !last;
      news.textContent = last ? `Round ${view.past.length}: ${result(last)}` : "";
      if (last && view.past.length !== roundsSeen) host.announce(news.textContent);
      roundsSeen = view.past.length;
      drawScores(view, room.seat, over);
    },
  };
}

/** @type {(parent: Element, tag: string, textContent?: string, className?: string) => HTMLElement} */
const add = (parent, tag, textContent = "", className = "") =>
  parent.appendChild(Object.assign(document.createElement(tag), { textContent, className }));
