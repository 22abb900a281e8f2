// Tic-tac-toe on the official Socket.IO client. Open the page in two tabs.
const server = "http://localhost:8080";
const say = (text) => (document.querySelector("#status").textContent = text);
addEventListener("error", (event) => say(event.message));
const { io } = await import(`${server}/socket.io/socket.io.esm.min.js`);

// The token is the player: with it, a refresh or a restart gives the seat back.
const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const socket = io(server, { auth: { token: (sessionStorage.token ??= randomId()) } });
const ask = (event, request) => socket.emitWithAck(event, request).then((reply) => reply.ok || say(reply.error.message));
let joined;

function show({ roomId, match, seat, active, outcome, view }) {
  joined = roomId;
  if (!view) say(joined ? "Waiting for an opponent" : "Not in a game");
  else if (!outcome) say(active.includes(seat) ? "Your turn" : "Their turn");
  else say(outcome.winners.length === 0 ? "A draw" : outcome.winners.includes(seat) ? "You win" : "You lose");
  const cells = (view?.board ?? []).map((mark, cell) => {
    const onclick = () => ask("player-turn", { roomId, match, move: { cell }, moveId: randomId() });
    return Object.assign(document.createElement("button"), { textContent: mark, onclick });
  });
  document.querySelector("#board").replaceChildren(...cells);
}

// Each connection is followed by the room-state of any seat that the token still holds.
socket.on("connect", () => show({})).on("room-state", show).on("room-closed", () => show({}));
document.querySelector("#play").onclick = async () => {
  if (joined) await ask("leave-room", { roomId: joined });
  await ask("quick-match", { game: "tictactoe" });
};
