// A room's chat, with whispers, and word of whoever arrives or goes.

/** @import { ChatMessage, Player, Room } from "../../../types/parlor" */
/** @import { Session } from "../net/session.js" */
/** @import { Ask } from "./table.js" */
import { chatPanel } from "../chat.js";
import { secondsUntil } from "../clock.js";
import { field, h, redraw } from "../dom.js";
import { labeller, namesIn, yourPlayer } from "../names.js";
import { announce, toast } from "../notices.js";
import { count, isolate, listOf, shorten } from "../words.js";
import { describeAway, isAway } from "./during.js";

/**
 * @param {Session} session
 * @param {string} roomId
 * @param {Ask} ask
 * @param {AbortSignal} signal
 */
export function roomChat(session, roomId, ask, signal) {
  /** @type {Room} */
  let room;
  const audience = h("select");
  const addressing = field("Say it to", audience);
  const to = () => (audience.value ? [Number(audience.value)] : undefined);
  const chat = chatPanel("Chat", (text) => ask("chat", { text, to: to() }), addressing);
  const labelSpectator = labeller();

  /** Shows a line, and returns what it called the speaker. @param {ChatMessage} message */
  function show(message) {
    const { seat, sender, name: given, to } = message;
    const names = namesIn(room);
    const name = seat === null ? isolate(labelSpectator(`${sender} ${given}`, given)) : names.of({ seat, name: given });
    const hearers = room.players
      .filter((player) => player.seat !== seat && to?.includes(player.seat))
      .map((player) => (player.seat === room.seat ? "you" : names.of(player)));
    const aside = seat === null ? "watching" : to && `to ${hearers.length > 0 ? listOf(hearers) : "nobody else"}`;
    chat.add({ ...message, name }, aside);
    return aside ? `${name} (${aside})` : name;
  }

  session.connection.on("chat-message", signal, (message) => {
    if (message.roomId !== roomId) return;
    const speaker = show(message);
    // On a phone the chat is below the board.
    const yours = message.seat !== null && message.seat === room.seat;
    if (!message.history && !yours && chat.outOfSight()) toast(`${speaker}: ${shorten(message.text)}`);
  });

  function drawAudience() {
    const names = namesIn(room);
    const others = room.players.filter(({ seat, bot }) => seat !== room.seat && !bot);
    const chosen = audience.value;
    const options = others.map((player) => h("option", { value: player.seat }, `Only ${names.of(player)}`));
    // A whisper half written must not go to everyone because its hearer has gone.
    if (chosen && !others.some(({ seat }) => String(seat) === chosen))
      options.push(h("option", { value: chosen }, "Nobody: they have left"));
    redraw(audience, h("option", { value: "" }, "Everyone"), options);
    audience.value = chosen;
    addressing.hidden = !chosen && (room.seat === null || others.length === 0 || others.length + room.spectators < 2);
  }

  return {
    element: chat.element,

    /** @type {(next: Room, before: Room | undefined) => void} */
    update(next, before) {
      room = next;
      if (!before) session.chatOf(roomId).forEach(show);
      const muted = yourPlayer(room)?.muted;
      chat.input.placeholder = muted ? "The host has muted you" : "Say something";
      chat.input.disabled = Boolean(muted);
      drawAudience();
      if (!before) return;
      for (const text of comingsAndGoings(before, room)) {
        chat.note(text);
        if (chat.outOfSight()) toast(text);
      }
      playerChanges(before, room).forEach(announce);
      // The offer itself is below the board, which may be off the screen.
      for (const player of room.players) {
        const offered = player.draw && !before.players.some(({ seat, draw }) => seat === player.seat && draw);
        if (offered && player.seat !== room.seat) toast(`${namesIn(room).of(player)} offers a draw.`);
      }
    },
  };
}

/**
 * Players have no ids. One who kept their name has moved; one who kept their seat and connection is renamed.
 *
 * @type {((a: Player, b: Player) => boolean)[]}
 */
const likenesses = [
  (a, b) => a.seat === b.seat && a.name === b.name,
  (a, b) => a.name === b.name,
  (a, b) => a.seat === b.seat && a.connected && b.connected && a.bot === b.bot,
];

/** @type {(before: Room, after: Room) => string[]} */
function comingsAndGoings(before, after) {
  const [was, is] = [namesIn(before).of, namesIn(after).of];
  const gone = new Set(before.players);
  const come = new Set(after.players);
  const renamed = [];
  for (const alike of likenesses) {
    for (const a of gone) {
      const b = [...come].find((b) => alike(a, b));
      if (!b) continue;
      gone.delete(a);
      come.delete(b);
      if (a.name !== b.name) renamed.push(`${was(a)} is now ${is(b)}.`);
    }
  }
  return [
    ...[...gone].map((player) => `${was(player)} left.`),
    ...[...come].filter(({ seat }) => seat !== after.seat).map((player) => `${is(player)} joined.`),
    ...renamed,
  ];
}

/**
 * What the screen shows by itself, and a screen reader must be told.
 *
 * @type {(before: Room, after: Room) => string[]}
 */
function playerChanges(before, after) {
  /** @param {number} moment */
  const timeUntil = (moment) => count(secondsUntil(moment), "second");
  return after.players.flatMap((player) => {
    const was = before.players.find(({ seat, name }) => seat === player.seat && name === player.name);
    if (!was || player.bot || player.seat === after.seat) return [];
    const name = namesIn(after).of(player);
    /** @param {Player} player */
    const absence = (player) => isAway(player) && `${player.graceEnds === null} ${player.standIn}`;
    return [
      isAway(player) && absence(player) !== absence(was) && describeAway(after, player, timeUntil).join(""),
      isAway(was) && !isAway(player) && `${name} is back.`,
      player.ready && !was.ready && `${name} is ready for a new match.`,
    ].filter((text) => text !== false);
  });
}
