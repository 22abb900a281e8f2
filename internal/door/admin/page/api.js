// Calls to the admin API.

let token = "";

/**
 * Sends this token from now on. Rejects if the server refuses it.
 * @param {string} text
 */
export async function useToken(text) {
  // A header carries bytes, one for each character.
  token = String.fromCharCode(...new TextEncoder().encode(text));
  await api("games");
}

/**
 * Resolves to the reply's body, or rejects with a message for the operator.
 * @param {string} path
 * @param {Record<string, string>} [query]
 */
export async function api(path, query = {}, method = "GET") {
  const reply = await fetch(`api/${path}?${new URLSearchParams(query)}`, { method, headers: { Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const body = await reply.json().catch(() => null);
  if (!reply.ok) throw new Error(body?.error?.message ?? `The server answered ${reply.status}.`);
  return body;
}
