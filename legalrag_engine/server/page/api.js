// The server's routes. The key stays in this module's memory: it is never stored or put in an address.

let key = "";

export function useKey(value) {
  key = value.trim();
}

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers });
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  const message = body?.error?.message ?? `the server answered ${response.status}`;
  throw Object.assign(new Error(message), { status: response.status });
}

export async function modelName() {
  return (await (await call("v1/models")).json()).data[0].id;
}

export async function auditRecord(id) {
  return (await call(`v1/audit/${encodeURIComponent(id)}`)).json();
}

/** Calls `onText` with each piece as it arrives, and returns the Answer. */
export async function streamAnswer(request, onText, signal) {
  const body = JSON.stringify({ ...request, stream: true });
  const response = await call("v1/chat/completions", { method: "POST", body, signal });
  let answer;
  for await (const chunk of events(response.body)) {
    if (chunk.error) throw new Error(chunk.error.message);
    const text = chunk.choices[0]?.delta.content;
    if (text) onText(text);
    answer ??= chunk.legalrag;
  }
  if (!answer) throw new Error("the reply ended before the answer was complete");
  return answer;
}

async function* events(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (unread + read.value).split("\n");
    unread = lines.pop();
    for (const line of lines) if (line.startsWith("data: {")) yield JSON.parse(line.slice("data: ".length));
  }
}
