"""Joins a game of tic-tac-toe, and takes the last free cell until it is over.

Usage: play.py URL ROOM TRANSPORT...
"""
import json
import queue
import sys

import socketio

PATIENCE = 30
url, room_id, *transports = sys.argv[1:]
states, chat = queue.Queue(), queue.Queue()

client = socketio.Client(reconnection=False)
client.on("room-state", states.put)
client.on("chat-message", chat.put)


def ask(event, **request):
    reply = client.call(event, {"roomId": room_id, **request}, timeout=PATIENCE)
    assert reply["ok"], reply
    return reply


def newer_than(version):
    # Each push is handled on a thread of its own, so they may overtake one another.
    while True:
        state = states.get(timeout=PATIENCE)
        if state["version"] > version:
            return state


client.connect(url, transports=transports, wait_timeout=PATIENCE)
try:
    state = ask("join-room", name="Zoë 🐍")["room"]
    history = sorted(int(chat.get(timeout=PATIENCE)["text"]) for _ in range(20))
    while not state["outcome"]:
        if state["seat"] in state["active"]:
            free = [cell for cell, mark in enumerate(state["view"]["board"]) if mark is None]
            ask("player-turn", move={"cell": free[-1]})
        state = newer_than(state["version"])
    print(json.dumps({
        "transport": client.transport(),
        "history": history,
        "name": state["players"][state["seat"]]["name"],
        "board": state["view"]["board"],
        "outcome": state["outcome"],
    }))
finally:
    client.disconnect()
