// Show the current answer, with its question and its files.
// Only `html` fields, prompts and models are HTML. They were sanitised when the page was written.

let questionShown = null;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showAnswer() {
  const answer = current();
  const { question } = answer;
  if (question !== questionShown) showQuestion(question);
  byId("answer").replaceChildren(...partsOf(answer));
  for (const link of byId("answer").querySelectorAll("a")) link.target = "_blank";
  byId("work").scrollTop = 0;
  const number = question.answers.indexOf(answer) + 1;
  byId("place").textContent = `${number} of ${question.answers.length} · ${answer.code}`;
  byId("score").setCustomValidity("");
  offeredComments = reusableComments();
}

function showQuestion(question) {
  questionShown = question;
  byId("prompt").innerHTML = question.prompt;
  byId("model").innerHTML = question.model || "<p>This question has none.</p>";
  byId("model").prepend(...question.modelFiles.map(fileElement));
  byId("out-of").textContent = pointsText(question.points);
}

function partsOf(answer) {
  const parts = [element("div", { innerHTML: answer.html }), ...answer.files.map(fileElement)];
  if (answer.printed) {
    parts.push(element("h2", {}, "It printed"), element("pre", {}, answer.printed));
  }
  if (answer.source) {
    parts.push(element("h2", {}, "Its code"), element("pre", {}, answer.source));
  }
  if (answer.context.length) {
    parts.push(element("h2", {}, "Their own plot, which is marked apart"));
    parts.push(...answer.context.map(fileElement));
  }
  return parts;
}

// A file is in the page as base64, unless it is too large and has a link.
const base64Of = (file) => byId(file.id).textContent;
const bytesOf = (file) => Uint8Array.from(atob(base64Of(file)), (letter) => letter.charCodeAt(0));

function fileElement(file) {
  if (file.link) {
    const link = element("a", { href: file.link, target: "_blank" }, file.name);
    return element("p", {}, "Too large for this page: ", link);
  }
  if (file.type === "text/plain") {
    return element("pre", { title: file.name }, new TextDecoder().decode(bytesOf(file)));
  }
  if (file.type.startsWith("image/")) return pictureElement(file);
  return attachmentElement(file);
}

function pictureElement(file) {
  return element("img", {
    src: `data:${file.type};base64,${base64Of(file)}`,
    alt: file.name,
    className: "file",
    decoding: "async",
    onclick: (event) => event.target.classList.toggle("enlarged"),
  });
}

/** A link to download it. A PDF is shown under its link. */
function attachmentElement(file) {
  file.address ??= URL.createObjectURL(new Blob([bytesOf(file)], { type: file.type }));
  const link = element("a", { href: file.address, download: file.name }, file.name);
  const attached = element("p", {}, "Attached: ", link);
  if (file.type !== "application/pdf") return attached;
  const src = `${file.address}#navpanes=0&view=FitH`;
  return element("div", {}, attached, element("iframe", { src, title: file.name }));
}
