// The conversation, and the controls around it.

import { modelName, streamAnswer, useKey } from "./api.js";
import { byId, element } from "./dom.js";
import { clearEvidence, showEvidence } from "./evidence.js";
import { Reply } from "./reply.js";
import { clearTree, showTree } from "./tree.js";

let messages = [];
let current = null; // the answer that the side panel is about
let underWay = null; // stops the request

async function ask(content, shown = content) {
  if (underWay) return;
  const turns = [...messages, { role: "user", content }];
  const reply = new Reply();
  const date = byId("date").value;
  const dated = date && element("small", {}, `Law as of ${date}`);
  byId("conversation").append(element("p", { className: "question", dir: "auto" }, shown, dated), reply.node);
  setBusy(new AbortController());
  const { signal } = underWay;
  const follow = () => reply.node.scrollIntoView({ block: "end" });
  follow();
  try {
    const answer = await streamAnswer(request(turns, date), (text) => (reply.add(text), follow()), signal);
    messages = [...turns, { role: "assistant", content: answer.text }];
    // Only the latest question can be answered by a number.
    for (const button of document.querySelectorAll(".choices button")) button.disabled = true;
    const onSelect = (sentence) => (showEvidence(sentence, answer.sources), turnTo(answer));
    reply.finish(answer, { onSelect, onChoose: ask });
    clearEvidence();
    turnTo(answer);
  } catch (error) {
    reply.fail(signal.aborted ? "Stopped. This answer is incomplete." : `No complete answer: ${error.message}`);
    if (!signal.aborted && content === shown) byId("question").value ||= content;
    if (error.status === 401) askForKey("The key is missing or wrong.");
    if (error.status === 403 && byId("operator").checked) askForKey("The operator’s view needs the admin key.");
  }
  setBusy(null);
  follow();
  (reply.node.querySelector(".choices button") ?? byId("question")).focus();
}

function request(turns, date) {
  const own = byId("document").value;
  return {
    messages: turns,
    documents: own.trim() ? [{ id: "Your text", text: own }] : undefined,
    legalrag: { as_of: date || undefined, trace: byId("operator").checked || undefined },
  };
}

function setBusy(controller) {
  underWay = controller;
  byId("stop").hidden = !controller;
  byId("send").disabled = Boolean(controller);
}

function turnTo(answer) {
  current = answer;
  byId("tree").hidden = !byId("operator").checked;
  if (!answer) clearTree();
  else if (byId("operator").checked) showTree(answer);
}

function restart() {
  underWay?.abort();
  messages = [];
  byId("conversation").replaceChildren();
  clearEvidence();
  turnTo(null);
  byId("question").focus();
}

function askForKey(reason) {
  byId("key-reason").textContent = reason;
  if (!byId("key-dialog").open) byId("key-dialog").showModal();
}

async function connect(reasonIfRefused) {
  try {
    byId("model").textContent = await modelName();
  } catch (error) {
    byId("model").textContent = "Not connected";
    if (error.status === 401) askForKey(reasonIfRefused);
  }
}

function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

onSubmit(byId("ask"), () => {
  const question = byId("question").value.trim();
  if (!question || underWay) return;
  byId("question").value = "";
  ask(question);
});
onSubmit(byId("look-up"), () => showTree({ id: byId("answer-id").value.trim() }));
onSubmit(byId("key-dialog").firstElementChild, () => {
  useKey(byId("key").value);
  byId("key").value = "";
  byId("key-dialog").close();
  connect("The server did not accept that key.");
  turnTo(current);
});
byId("question").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("ask").requestSubmit();
});
byId("operator").addEventListener("change", () => turnTo(current));
byId("change-key").addEventListener("click", () => askForKey("The admin key also opens the operator’s view."));
byId("keep-key").addEventListener("click", () => byId("key-dialog").close());
byId("restart").addEventListener("click", restart);
byId("stop").addEventListener("click", () => underWay?.abort());

restart();
connect("This server needs a key.");
