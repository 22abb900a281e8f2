// The inside of a room: the players, the board or the wait for it, and what can be done next.

/** @import { GameInfo, Room } from "../../../types/parlor" */
/** @import { Membership } from "./membership.js" */
import { chatPanel } from "../chat.js";
import { button, h, offerFocus, redraw } from "../dom.js";
import { accepted, announce, confirmed, toast } from "../notices.js";
import { count, isolate, listOf, shorten } from "../words.js";
import { createPlay } from "./play.js";
import { playerList } from "./players.js";
import { replayControls } from "./replay.js";
import { waitingPanel } from "./waiting.js";

/**
 * @param {Membership[]} members two in pass-and-play, otherwise one
 * @param {AbortSignal} signal
 * @param {{sit(): void, leave(): void}} door
 */
export function createTable(members, signal, door) {
  const [{ connection }] = members;
  const shared = members.length > 1;
  /** @type {Room} */
  let room;
  /** @type {GameInfo[] | undefined} */
  let games;
  /** @type {ReturnType<typeof replayControls> | undefined} */
  let replay;
  /** Kept, because a board may still speak of someone who has left. */
  const names = new Map();
  /** @type {(seat: number) => string} */
  const name = (seat) => names.get(seat) ?? `Player ${seat + 1}`;

  /** In pass-and-play the screen belongs to whoever is to move. */
  function mover() {
    const newest = Math.max(...members.map((member) => member.room?.version ?? -1));
    const current = members.filter((member) => member.room?.version === newest);
    return current.find(({ room }) => room?.seat != null && room.active.includes(room.seat)) ?? current[0];
  }

  /** @type {import("./play.js").Send} */
  function send(event, fields, seat) {
    return (members.find((member) => member.room?.seat === seat) ?? members[0]).connection.ask(event, fields);
  }

  const heading = h("h1", { tabindex: -1 });
  const facts = h("p", { class: "quiet" });
  const exit = h("div");
  const players = h("ul", { class: "players", "aria-label": "Players" });
  const play = createPlay(send, signal);
  const { actions } = play.slots;
  const waiting = waitingPanel(connection);
  const replaySlot = h("div");
  play.slots.notes.append(replaySlot, waiting.element);
  const chat = chatPanel("Chat", async (text) => accepted(await connection.ask("chat", { roomId: room.roomId, text })));
  const element = h(
    "div",
    { class: shared ? "room shared" : "room" },
    h("div", { class: "room-head" }, h("div", {}, heading, facts), exit),
    players,
    play.element,
    !shared && chat.element,
  );

  connection.on("chat-message", signal, (message) => {
    if (message.roomId === null) return;
    chat.add(message);
    // On a phone the chat is below the board.
    if (!message.history && chat.outOfSight()) toast(`${isolate(message.name)}: ${shorten(message.text)}`);
  });
  connection.on("game-event", signal, (event) => play.hear("event", event));
  connection.on("signal", signal, (push) => play.hear("signal", push));
  connection.on("online", signal, () => play.setOnline(true));
  connection.on("offline", signal, () => play.setOnline(false));
  connection.whenOnline(signal, listGames);

  async function listGames() {
    const reply = await connection.ask("list-games", {});
    games = reply.ok ? reply.games : (games ?? []);
    if (room && !signal.aborted) draw();
  }

  function draw() {
    const member = mover();
    const before = room;
    room = /** @type {Room} */ (member.room);
    for (const player of room.players) names.set(player.seat, isolate(player.name));
    if (before) announceArrivals(before, room);
    if (before && before.match !== room.match) {
      // A script game may have a new page module by now.
      games = undefined;
      listGames();
    }
    if (room.status !== "finished") replay = undefined;

    const info = games?.find((game) => game.name === room.game);
    if (games) redraw(heading, info?.title ?? room.game);
    else if (!before) redraw(heading, "Room");
    redraw(
      facts,
      [
        `Room ${room.roomId}`,
        room.match > 1 && `match ${room.match}`,
        room.spectators > 0 && `${room.spectators} watching`,
      ]
        .filter(Boolean)
        .join(" · "),
    );
    redraw(exit, button(room.seat === null ? "Stop watching" : "Leave", leave));
    redraw(players, playerList(room, shared ? null : room.seat, kick));
    waiting.update(room, info);
    redraw(actions, nextSteps());
    if (!replay) replaySlot.replaceChildren();
    play.update(room, games ? info : null, { replay: replay?.frame(room), shared });
    if (before?.status !== room.status) offerFocus(heading);
  }

  function nextSteps() {
    const me = room.players.find((player) => player.seat === room.seat);
    const asking = room.players
      .filter((player) => player.rematch && !player.bot && player !== me)
      .map((player) => name(player.seat));
    const finished = room.status === "finished";
    const enough = room.players.length >= room.minPlayers;
    const offer = me && enough && (finished || asking.length > 0);
    const buttons = [
      room.status === "waiting" &&
        room.seat === room.host &&
        enough &&
        button("Start now", start, { class: "primary" }),
      offer &&
        button(me.rematch ? "Rematch asked" : finished ? "Rematch" : "Start again", rematch, {
          class: "primary",
          "data-key": "rematch",
          "aria-disabled": me.rematch && "true",
        }),
      !me &&
        room.status !== "playing" &&
        room.players.length < room.maxPlayers &&
        button("Take a seat", door.sit, { class: "primary" }),
      finished && button(replay ? "Close replay" : "Replay", toggleReplay, { "data-key": "replay" }),
    ];
    return [
      offer &&
        asking.length > 0 &&
        !shared &&
        h("p", {}, `${listOf(asking)} would like ${finished ? "a rematch" : "to start again"}.`),
      buttons.some(Boolean) && h("div", {}, buttons),
    ];
  }

  async function start() {
    accepted(await connection.ask("start-game", { roomId: room.roomId }));
  }

  async function rematch() {
    const voters = members.filter(({ room }) => !room?.players.find((player) => player.seat === room.seat)?.rematch);
    for (const { connection } of voters) accepted(await connection.ask("reset-board", { roomId: room.roomId }));
  }

  async function toggleReplay() {
    if (replay) replay = undefined;
    else {
      const steps = [];
      const { roomId, match } = room;
      for (let from = /** @type {number | null} */ (0); from !== null;) {
        const reply = await connection.ask("get-replay", { roomId, match, from });
        if (!accepted(reply)) return;
        steps.push(...reply.steps);
        from = reply.next;
      }
      if (steps.length === 0 || room.match !== match) return;
      replay = replayControls(steps, name, draw);
      replaySlot.replaceChildren(replay.element);
    }
    draw();
  }

  /** @param {number} seat */
  async function kick(seat) {
    accepted(await connection.ask("kick-player", { roomId: room.roomId, seat }));
  }

  async function leave() {
    const forfeits = room.status === "playing" && room.seat !== null;
    if (!forfeits || (await confirmed("Leave, and give up this match?", "Give up and leave"))) door.leave();
  }

  return { element, draw };
}

/** @type {(before: Room, after: Room) => void} */
function announceArrivals(before, after) {
  /** @type {(room: Room, other: Room) => string[]} */
  const only = (room, other) =>
    room.players.filter(({ seat }) => !other.players.some((player) => player.seat === seat)).map(({ name }) => name);
  for (const name of only(after, before)) announce(`${name} joined.`);
  for (const name of only(before, after)) announce(`${name} left.`);
  /** @param {Room} room */
  const votes = (room) => room.players.filter((player) => player.rematch && !player.bot).length;
  if (votes(after) > votes(before)) announce(`${count(votes(after), "vote")} for a new match.`);
}
