// Talks to the server.

export const CONFLICT = 409;

/** Calls an endpoint. A refusal is thrown as an Error with a status, and a message fit to show. */
export async function call(endpoint, body = {}, signal = null) {
  const response = await fetch(`/playground/${endpoint}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new Error("intentd is not answering. Your edits are still here: start `intentd dev` again.");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}
