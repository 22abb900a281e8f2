// Lays out the Socket.IO events as an AsyncAPI document.

const description = `Parlor's Socket.IO events, on the main namespace. A channel's address is the event's name, and its
payload the event's one argument. A reply is the argument of the acknowledgement. A refused request
that asked for none is answered by the event \`error-NAME\`, with a message and a code.

A game's options, moves and views are open here. schemas.yaml has those of the built-in games.
`;

/**
 * Adds each event's payload to `schemas.named`, and returns the document.
 * @param {import("./schemas.js").Schemas} schemas
 */
export function asyncAPI(schemas) {
  /** @type {Record<string, {address: string, messages: Record<string, object>}>} */
  const channels = {};
  /** @type {Record<string, object>} */
  const operations = {};

  /**
   * @param {string} event
   * @param {"request" | "reply" | "push"} kind
   * @param {import("typescript").Type} type
   */
  function message(event, kind, type) {
    const schema = schemas.of(type);
    const name = schema.$ref?.split("/").pop() ?? `${event}.${kind}`;
    schemas.named[name] ??= schema;
    channels[event] ??= { address: event, messages: {} };
    channels[event].messages[kind] = { payload: { $ref: `schemas.yaml#/$defs/${name}` } };
    return { channel: { $ref: `#/channels/${event}` }, messages: [{ $ref: `#/channels/${event}/messages/${kind}` }] };
  }

  for (const { name, type, comment } of schemas.members(schemas.type("ClientToServerEvents"))) {
    const [request, acknowledge] = schemas.parameters(type);
    const [reply] = schemas.parameters(acknowledge);
    operations[`receive-${name}`] = { action: "receive", summary: comment, ...message(name, "request", request), reply: message(name, "reply", reply) };
  }
  const refusal = { name: "connect_error", type: schemas.type("ConnectRefusal"), comment: undefined };
  for (const { name, type, comment } of [...schemas.members(schemas.type("Pushes")), refusal]) {
    operations[`send-${name}`] = { action: "send", summary: comment, ...message(name, "push", type) };
  }

  return {
    asyncapi: "3.0.0",
    info: { title: "Parlor's events", version: "1", description, license: { name: "MIT" } },
    defaultContentType: "application/json",
    servers: { local: { host: "localhost:8080", pathname: "/socket.io/", protocol: "socket.io" } },
    channels,
    operations,
  };
}
