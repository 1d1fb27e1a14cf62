// Builds what a dialog asks, and its controls. `act(action, success)` sends an answer.

import { element, forCode } from "./dom.js";
import { diffLine, prose } from "./text.js";

export function requestContents(title, parts) {
  return [...(title ? [element("h2", {}, title)] : []), ...parts.map(part)];
}

function part({ style, text }) {
  if (style === "plan") return element("div", { className: "panel prose" }, ...prose(text));
  if (style === "text") return element("p", { className: "panel" }, text);
  const block = element("pre", { className: `panel ${style}` });
  if (style !== "diff") block.append(text);
  else for (const line of text.replace(/\n$/, "").split("\n")) block.append(diffLine(line));
  return block;
}

export function choiceControl({ label, takes_text }, choice, act) {
  const [words, ...rest] = label.split("\n");
  const explanation = element("small", {}, rest.join("\n"));
  if (!takes_text) {
    const onclick = () => act({ verb: "choose", choice }, `Sent: ${words}`);
    return element("button", { onclick }, words, explanation);
  }
  const box = forCode(element("textarea", { rows: 2, required: true }));
  const onsubmit = (event) => {
    event.preventDefault();
    act({ verb: "choose", choice, text: box.value }, "Sent your answer.");
  };
  const labelled = element("label", {}, element("span", {}, words), explanation, box);
  return element("form", { onsubmit }, labelled, sendButton());
}

export function formContents(questions, act) {
  const asked = questions.map(question);
  const onsubmit = (event) => {
    event.preventDefault();
    act({ verb: "fill", answers: asked.map(({ answer }) => answer()) }, "Sent your answers.");
  };
  const children = asked.map(({ fieldset }) => fieldset);
  return { children: asked.length ? [...children, sendButton()] : [], onsubmit };
}

// Unless it takes several, a question has one option or else text, so each clears the other.
function question({ text, header, options, takes_several, takes_text }, number) {
  const type = takes_several ? "checkbox" : "radio";
  const inputs = options.map(() => element("input", { type, name: `question-${number}` }));
  const rows = options.map(({ label, description }, index) => {
    const words = element("span", {}, label, " ", element("small", {}, description));
    return element("label", { className: "option" }, inputs[index], words);
  });
  const name = "Your own answer";
  const own = forCode(element("textarea", { rows: 1, placeholder: name, ariaLabel: name }));
  const answer = () => ({
    picked: inputs.flatMap((input, index) => (input.checked ? [index] : [])),
    text: own.value.trim() ? own.value : "",
  });
  const demandAnswer = () => {
    const { picked, text } = answer();
    (inputs[0] ?? own).setCustomValidity(picked.length || text ? "" : "Answer this question.");
  };
  const oninput = ({ target }) => {
    if (!takes_several && target === own) for (const input of inputs) input.checked = false;
    else if (!takes_several) own.value = "";
    demandAnswer();
  };
  demandAnswer();
  const legend = element("legend", {}, element("small", {}, header), text);
  return { answer, fieldset: element("fieldset", { oninput }, legend, ...rows, ...(takes_text ? [own] : [])) };
}

const sendButton = () => element("button", { className: "primary" }, "Send");
