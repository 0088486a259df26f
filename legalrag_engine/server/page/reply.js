// One reply on the screen: its pieces as they arrive, then what the finished Answer adds to them.

import { element, problem, selectable } from "./dom.js";
import { standing } from "./evidence.js";

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export class Reply {
  #text = element("div", { className: "text", dir: "auto" });
  #pieces = [];
  node = element("article", { className: "reply", ariaLabel: "Answer", ariaBusy: "true" }, this.#text);

  add(text) {
    const words = text.trimStart();
    const piece = element("span", { className: "piece" }, words);
    const gap = element("span", { className: "gap" }, text.slice(0, text.length - words.length));
    this.#text.append(gap, piece);
    this.#pieces.push(piece);
  }

  finish(answer, { onSelect, onChoose }) {
    const sentences = [...answer.sentences];
    for (const piece of this.#pieces) {
      if (!sentences.length || !shows(piece.textContent, sentences[0])) {
        if (answer.sentences.length) piece.classList.add("notice");
        continue;
      }
      const sentence = sentences.shift();
      const [kind, label] = standing(sentence);
      if (kind === "quoted") piece.textContent = sentence.text;
      Object.assign(piece, { className: `piece sentence ${kind}`, title: label });
      selectable(piece, () => onSelect(sentence));
    }
    this.#offer(answer.route?.candidates ?? [], onChoose);
    this.node.append(summary(answer));
    this.node.ariaBusy = null;
  }

  fail(message) {
    this.node.append(problem(message));
    this.node.ariaBusy = null;
  }

  #offer(candidates, onChoose) {
    if (!candidates.length) return;
    const lines = candidates.map(({ label }, index) => `${index + 1}. ${label}`);
    // The buttons stand in for the list that a plain client shows.
    const list = `\n${lines.join("\n")}`;
    const asking = this.#pieces.find((piece) => piece.textContent.includes(list));
    if (!asking) return; // with the user's own text, a bare "section 4" means that text
    asking.textContent = asking.textContent.split(list).join("");
    // The router is given the number, since two instruments can share a name.
    const buttons = candidates.map(({ label }, index) =>
      element("button", { type: "button", onclick: () => onChoose(`${index + 1}`, label) }, lines[index]),
    );
    this.node.append(element("div", { className: "choices", role: "group", ariaLabel: "Statutes" }, buttons));
  }
}

/** The server sends each sentence as one piece, and its own notices as others. */
function shows(piece, sentence) {
  if (sentence.status === "quoted") return piece.startsWith(">");
  const text = sentence.text.trimStart();
  return piece === text || (sentence.status === "unverified" && piece.endsWith(` ${text}`));
}

function summary(answer) {
  const having = (kind) => answer.sentences.filter((sentence) => standing(sentence)[0] === kind).length;
  const tag = (kind, text) => element("span", { className: `badge ${kind}` }, text);
  return element(
    "footer",
    {},
    having("verified") > 0 && tag("verified", `${count(having("verified"), "sentence")} verified`),
    having("quoted") > 0 && tag("quoted", `${count(having("quoted"), "passage")} quoted`),
    having("unverified") > 0 && tag("unverified", `${count(having("unverified"), "sentence")} unverified`),
    answer.rollbacks > 0 && tag("neutral", count(answer.rollbacks, "rewrite")),
    answer.finish_reason === "length" && tag("unverified", "Stopped at the length limit"),
    answer.human_intervention_required && tag("unverified", "Needs a person’s review"),
  );
}
