import type { Room } from "../../../types/parlor";
import { socket } from "./socket";
import { useRoom } from "./useRoom";

export function TicTacToe({ roomId }: { roomId: string }) {
  const { room, connected, closed, error, canMove, move, pending } = useRoom("tictactoe", roomId);
  if (closed) return <p role="status">You are out of this room ({closed.reason}).</p>;
  if (!room) return <p role="status">{error ?? "Connecting…"}</p>;

  const { view, seat, match } = room;
  // The next room-state shows what came of these requests.
  const addBot = () => socket.emit("add-bot", { roomId }, () => {});
  const rematch = () => socket.emit("reset-board", { roomId, match }, () => {});

  return (
    <>
      <p role="status">{connected ? status(room) : "Reconnecting…"}</p>
      {view && (
        <div className="grid" style={{ gridTemplateColumns: `repeat(${view.size}, 1fr)` }}>
          {view.board.map((mark, cell) => (
            <button
              key={cell}
              className={view.line?.includes(cell) ? "winning" : undefined}
              aria-label={`Cell ${cell + 1}: ${mark ?? "empty"}`}
              aria-busy={pending?.cell === cell}
              aria-disabled={!canMove}
              onClick={() => move({ cell })}
            >
              {pending?.cell === cell ? view.marks[seat!] : mark}
            </button>
          ))}
        </div>
      )}
      {error && <p role="alert">{error}</p>}
      {room.status === "waiting" && <button onClick={addBot}>Play a bot</button>}
      {room.status === "finished" && <button onClick={rematch}>Play again</button>}
    </>
  );
}

function status({ view, outcome, active, seat, players }: Room): string {
  if (!view) return "Send this page's address to a friend.";
  if (!outcome) return active.includes(seat!) ? "Your turn" : "Their turn";
  if (players.some((player) => player.rematch && !player.bot)) return "One of you wants to play again.";
  return outcome.winners.length === 0 ? "A draw" : outcome.winners.includes(seat!) ? "You win" : "You lose";
}
