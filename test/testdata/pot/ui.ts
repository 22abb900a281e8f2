import "./ui.css";

export default function mount(root: HTMLElement, host: any) {
  const add = (tag: string, properties = {}) => root.appendChild(Object.assign(document.createElement(tag), properties));
  const [pot, card, news] = [add("p"), add("p"), add("p")];
  const adders = [1, 2, 3, 4].map((n) => add("button", { textContent: `Add ${n}`, onclick: () => host.move({ add: n }) }));
  const heard: string[] = [];
  const hear = (what: string) => {
    heard.push(what);
    news.textContent = `Heard: ${heard.join(", ")}`;
  };
  const bell = Object.assign(new Audio(host.asset("bell.wav")), { onended: () => hear("the bell") });
  add("button", { textContent: "Double", onclick: () => host.action("double") });
  add("button", { textContent: "Wave", onclick: () => host.signal("wave") });
  add("button", { textContent: "Ring", onclick: () => bell.play() });
  host.on("event", ({ type }) => hear(type));
  host.on("signal", ({ seat, data }) => hear(`${data} from ${seat}`));
  return {
    update(room) {
      const { view, seat, active } = room;
      root.dataset.room = JSON.stringify(room);
      pot.textContent = `Pot: ${view.pot} of ${view.goal}`;
      card.textContent = view.card === null ? "You have no card" : `Your card is ${view.card}`;
      for (const button of adders) button.toggleAttribute("disabled", !active.includes(seat));
    },
  };
}
