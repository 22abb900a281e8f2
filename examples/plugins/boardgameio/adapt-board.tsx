// Makes Parlor's page from a boardgame.io board, which is a React component.

import type { BoardProps as AllProps } from "boardgame.io/react";
import type { ComponentType } from "react";
import { createRoot } from "react-dom/client";
import type { Mount } from "../../../types/parlor.js";
import type { View } from "./adapt-game.js";

/** The props that carry over. */
type Kept = "G" | "ctx" | "plugins" | "moves" | "events" | "playerID" | "matchID" | "isActive" | "isConnected" | "isMultiplayer";
export type BoardProps<G> = Pick<AllProps<G>, Kept> & { matchData: { id: number; name: string }[] };

export function adaptBoard<G>(Board: ComponentType<BoardProps<G>>): Mount<View<G>> {
  return (element, host) => {
    const root = createRoot(element);
    // A page must not import the rules, so it cannot know the moves' names: any name will do.
    const sender = (kind: "move" | "event") =>
      new Proxy({}, { get: (_, name) => (...args: unknown[]) => void host.move({ [kind]: name, args }) });
    const senders = { moves: sender("move"), events: sender("event") };

    return {
      update({ view: { seats, ...view }, roomId, seat, active }) {
        const matchData = seats.map((seat, id) => ({ id, name: host.name(seat) }));
        const isActive = seat !== null && active.includes(seat);
        // The page around the board tells of a lost connection.
        root.render(<Board {...view} {...senders} matchID={roomId} matchData={matchData} isActive={isActive} isConnected isMultiplayer />);
      },
      destroy: () => root.unmount(),
    };
  };
}
