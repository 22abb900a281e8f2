import { useState, useSyncExternalStore } from "react";
import { socket } from "./socket";
import { TicTacToe } from "./TicTacToe";

/** The room's id is kept in the address, which makes that an invitation too. */
export function App() {
  const roomId = useSyncExternalStore(onHashChange, () => location.hash.slice(1));
  const [error, setError] = useState("");

  function create() {
    socket.emit("create-room", { game: "tictactoe" }, (reply) => {
      setError(reply.ok ? "" : reply.error.message);
      if (reply.ok) location.hash = reply.roomId;
    });
  }

  function leave() {
    socket.emit("leave-room", { roomId }, () => {});
    location.hash = "";
  }

  return (
    <>
      <h1>Tic-tac-toe</h1>
      {roomId && <TicTacToe key={roomId} roomId={roomId} />}
      <button onClick={roomId ? leave : create}>{roomId ? "Leave" : "New game"}</button>
      {error && <p role="alert">{error}</p>}
    </>
  );
}

function onHashChange(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}
