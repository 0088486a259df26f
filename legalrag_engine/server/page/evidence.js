// A sentence's sources, with the passages that decided its verdict marked.

import { byId, element, hint } from "./dom.js";

const panel = byId("evidence").lastElementChild;

export function clearEvidence() {
  panel.replaceChildren(hint("Select a sentence to see the passage behind it."));
}

/** A sentence or an attempt, as its kind (for the colour) and its label. */
export function standing({ status, verdict, reason }) {
  const why = reason ? `: ${reason.replaceAll("_", " ")}` : "";
  if (status === "quoted") return ["quoted", "The source’s own words"];
  if (status === "unverified" || !verdict) return ["unverified", `Unverified${why}`];
  if (verdict === "CONTRADICTION") return ["rejected", `Rejected${why}`];
  return verdict === "NEUTRAL" ? ["neutral", "Makes no claim"] : ["verified", "Verified"];
}

export function badge(sentence) {
  const [kind, label] = standing(sentence);
  return element("span", { className: `badge ${kind}` }, label);
}

export function showEvidence(sentence, sources) {
  const names = [...new Set(sentence.evidence.map((passage) => passage.source))];
  const shown = names.map((name) => {
    const passages = sentence.evidence.filter((passage) => passage.source === name);
    return sourceView(sources.find((source) => source.id === name) ?? { id: name }, passages);
  });
  panel.replaceChildren(badge(sentence), ...(shown.length ? shown : [hint("No passage was recorded for it.")]));
  panel.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

function sourceView(source, passages) {
  const name = source.title || source.id;
  const linked = /^https?:\/\//i.test(source.url ?? "");
  const title = linked ? element("a", { href: source.url, target: "_blank", rel: "noreferrer" }, name) : name;
  // An audit record holds the passages at most, and not the text around them.
  const body = source.text ? marked(source.text, passages) : passages.map(alone);
  const text = element("p", { className: "statute", dir: "auto", tabIndex: 0 }, body);
  return element("article", {}, element("h3", {}, title), text);
}

function alone({ start, end, text }) {
  return element("mark", { className: "alone" }, text ?? `Characters ${start} to ${end}`);
}

function marked(text, passages) {
  // Offsets count code points, and a JavaScript string's indices count UTF-16 units.
  const points = Array.from(text);
  const between = (start, end) => points.slice(start, end).join("");
  const nodes = [];
  let done = 0;
  for (const { start, end } of [...passages].sort((one, other) => one.start - other.start)) {
    if (end <= done) continue;
    nodes.push(between(done, start), element("mark", {}, between(Math.max(start, done), end)));
    done = end;
  }
  return [...nodes, between(done)];
}
