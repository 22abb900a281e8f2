// What Parlor is compared with: classic tic-tac-toe passed on by Node's
// socket.io with its default settings. It judges nothing and stores nothing.
import { createServer } from "node:http";
import { Server } from "socket.io";

const http = createServer();
const io = new Server(http);

/** @type {Map<string, number>} the board size of each room */
const sizes = new Map();

/** @param {string} room */
const occupants = (room) => io.sockets.adapter.rooms.get(room)?.size ?? 0;

io.sockets.adapter.on("delete-room", (room) => sizes.delete(room));

io.on("connection", (player) => {
  player
    .on("create-room", (room, size) => {
      if (occupants(room) > 0) return player.emit("error-create-room", "Room id is already in use");
      sizes.set(room, size);
      player.join(room);
      return player.emit("success-create-room", "X");
    })
    .on("join-room", (room) => {
      if (occupants(room) !== 1) return player.emit("error-join-room", "Room is full");
      player.join(room);
      player.emit("success-join-room", "O", sizes.get(room));
      return player.to(room).emit("opponent-joined-room");
    })
    .on("player-turn", (board, room) => io.to(room).emit("success-player-turn", board))
    .on("reset-board", (room) => player.to(room).emit("success-reset-board"));
});

http.listen(0, "127.0.0.1", () => console.log(`url=http://127.0.0.1:${http.address().port}`));
