// The operator's view: kept sentences form the trunk, and cut ones hang where they were written.

import { auditRecord } from "./api.js";
import { byId, element, hint, problem, selectable } from "./dom.js";
import { badge, showEvidence } from "./evidence.js";

const panel = byId("tree").querySelector("div");
const ACTIONS = { released: "Kept", marked: "Kept and marked", cut: "Cut", dropped: "Left out", checked: "Checked" };
let wanted; // the answer whose record may still be on its way

export function clearTree() {
  wanted = null;
  panel.replaceChildren(hint("Ask a question, or open an earlier answer’s audit record."));
}

export async function showTree({ id, trace, sources = [] }) {
  wanted = id;
  let view;
  try {
    view = treeView(id, trace ?? attemptsOf(await auditRecord(id)), sources);
  } catch (error) {
    view = [problem(`The record could not be read: ${error.message}`)];
  }
  if (wanted === id) panel.replaceChildren(...view);
}

/** An audit record's trail, in the shape of an Answer's trace. */
function attemptsOf(record) {
  const passage = ({ chunk_id, source_index, char_range: [start, end], subspan_text }) => {
    return { source: chunk_id ?? `Source ${source_index + 1}`, start, end, text: subspan_text };
  };
  const written = record.sentence_audit_trail.filter((step) => step.action !== "quoted");
  return written.map((step) => ({
    ...step,
    evidence: [step.source_subspan, ...step.other_subspans].filter(Boolean).map(passage),
    judge_ms: step.latency_ms,
    correction: step.correction_text,
  }));
}

function treeView(id, attempts, sources) {
  const trunk = element("ol", { className: "trunk" });
  let branches = [];
  const grow = (...kept) => {
    const cut = branches.length ? element("ul", { className: "branches" }, branches) : null;
    trunk.append(element("li", {}, cut, kept));
    branches = [];
  };
  for (const attempt of attempts) {
    const view = attemptView(attempt, sources);
    if (attempt.action === "cut") branches.push(element("li", {}, view));
    else grow(view);
  }
  if (branches.length) grow(element("p", { className: "hint end" }, "No rewrite passed."));
  const title = element("p", { className: "hint" }, "Answer ", element("code", {}, id));
  return [title, attempts.length ? trunk : hint("The model wrote no sentence for this answer.")];
}

function attemptView(attempt, sources) {
  const words = element("span", { className: "words", dir: "auto" }, attempt.text ?? "(text not stored)");
  const discarded = attempt.discarded_tokens > 0 && `, ${attempt.discarded_tokens} tokens discarded`;
  const facts = [
    attempt.judge_ms && `Judged in ${Math.round(attempt.judge_ms)} ms.`,
    attempt.rollback_ms && `Writing again after ${Math.round(attempt.rollback_ms)} ms.`,
    attempt.correction && `The model then read:\n${attempt.correction}`,
  ];
  return element(
    "div",
    { className: `attempt ${attempt.action}` },
    selectable(words, () => showEvidence(attempt, sources)),
    element(
      "details",
      {},
      element("summary", {}, badge(attempt), " ", ACTIONS[attempt.action], discarded),
      element("p", { dir: "auto" }, facts.filter(Boolean).join(" ")),
    ),
  );
}
