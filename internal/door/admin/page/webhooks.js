// The section of webhooks, on a server that sends them: what is pending, the last error, and Retry.
import { api } from "./api.js";
import { $, emptyRow, reporting, row, when } from "./dom.js";

// After Retry, the section is read again this often, this many times.
const WATCH_MS = 1000;
const WATCHES = 5;

export async function refresh() {
  /** @type {import("../../../../types/backend").WebhookStatus} */
  const { enabled, pending, events, lastError } = await api("webhooks");
  $("webhooks-section").hidden = !enabled;
  $("pending").textContent = `${pending.toLocaleString()} pending`;
  $("retry").hidden = pending === 0;
  $("last-error").textContent = lastError && `Last error, ${when(lastError.at)}: ${lastError.message}`;
  $("last-error").className = pending > 0 ? "bad" : "muted";
  $("webhooks").replaceChildren(...events.map((event) => row(event.type, event.roomId, String(event.tries), when(event.nextTry))));
  if (pending === 0) $("webhooks").append(emptyRow("Everything has been delivered.", 4));
  else if (pending > events.length) $("webhooks").append(emptyRow(`And ${(pending - events.length).toLocaleString()} more.`, 4));
}

$("retry").onclick = reporting(async () => {
  await api("webhooks/retry", {}, "POST");
  for (let i = 0; i < WATCHES && !$("retry").hidden; i++) {
    await new Promise((resolve) => setTimeout(resolve, WATCH_MS));
    await refresh();
  }
});
