// Tic-tac-toe on the official Socket.IO client. Open the page in two tabs.
const server = "http://localhost:8080";
const { io } = await import(`${server}/socket.io/socket.io.esm.min.js`);

// The token is the player: with it, a refresh or a restart gives the seat back.
const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const socket = io(server, { auth: { token: (sessionStorage.token ??= randomId()) } });
const say = (text) => (document.querySelector("#status").textContent = text);

async function ask(event, request) {
  const reply = await socket.emitWithAck(event, request);
  if (!reply.ok) say(reply.error.message);
  return reply;
}

socket.on("room-state", ({ roomId, match, seat, active, outcome, view }) => {
  if (!view) return say("Waiting for an opponent");
  if (!outcome) say(active.includes(seat) ? "Your turn" : "Their turn");
  else say(outcome.winners.length === 0 ? "A draw" : outcome.winners.includes(seat) ? "You win" : "You lose");

  const cells = view.board.map((mark, cell) => {
    const onclick = () => ask("player-turn", { roomId, match, move: { cell }, moveId: randomId() });
    return Object.assign(document.createElement("button"), { textContent: mark, onclick });
  });
  document.querySelector("#board").replaceChildren(...cells);
});

sessionStorage.roomId ||= (await ask("quick-match", { game: "tictactoe" })).roomId ?? "";
