const KEY = "lexsub:playground";
const TITLES = { "": "Instead of", simpler: "Simpler than", harder: "Harder than" };
const MOST_UNDONE = 200;
const PAUSE = 1000; // milliseconds without typing that end one step of undo

const view = document.querySelector(".lexsub");
const find = (name) => view.querySelector(`.lexsub-${name}`);
const [editor, mirror, status, levels] = ["editor", "mirror", "status", "levels"].map(find);
const menu = new Menu(view, JSON.parse(view.dataset.unsureBelow));
const steps = { undo: [], redo: [] };
let typedAt = -Infinity;
// The place that is being asked about, or whose menu is open.
let question = null;

const level = () => levels.querySelector(":checked").value;
const snapshot = () => [editor.value, editor.selectionStart, editor.selectionEnd];

function tell(message, failed = false) {
  status.textContent = message;
  status.classList.toggle("lexsub-failed", failed);
}

function mark(start = 0, end = 0, className = "") {
  const { value } = editor;
  mirror.replaceChildren(value.slice(0, start));
  const marked = start < end ? add(mirror, "mark", className, value.slice(start, end)) : null;
  mirror.append(value.slice(end));
  return marked;
}

function forgetQuestion() {
  if (!question) return;
  question.asking.abort();
  question = null;
  menu.close(false);
  mark();
  tell("");
}

// The tab's own copy comes first, so that two tabs keep two texts.
function save() {
  const state = { text: editor.value, level: level() };
  const kept = ["sessionStorage", "localStorage"].map((store) => remember(KEY, state, store));
  if (kept.includes(false)) tell("The browser will not keep this text: copy it.", true);
}

function refresh() {
  forgetQuestion();
  mark();
  tell("");
  editor.scrollTop = 0;
  for (const way in steps) find(way).setAttribute("aria-disabled", !steps[way].length);
}

function startStep() {
  steps.undo = [...steps.undo.slice(-MOST_UNDONE), snapshot()];
  steps.redo = [];
  typedAt = -Infinity;
}

function setText(text, start, end) {
  editor.value = text;
  editor.setSelectionRange(start, end);
  refresh();
  save();
}

function travel(way) {
  if (!steps[way].length) return;
  steps[way === "undo" ? "redo" : "undo"].push(snapshot());
  typedAt = -Infinity;
  setText(...steps[way].pop());
}

function choose(word, substitute) {
  const { edits, score } = substitute;
  const upTo = (at) => edits.filter((edit) => edit.end_char <= at);
  const moved = (at) => applyEdits(editor.value.slice(0, at), upTo(at)).length;
  const [start, end] = [moved(word.start), moved(word.end)];
  startStep();
  setText(applyEdits(editor.value, edits), end, end);
  mark(start, end, menu.isUnsure(score) ? "lexsub-unsure" : "lexsub-changed");
  if (status.textContent) return; // a warning
  const doubt = menu.isUnsure(score) ? " This one is unsure: read it over." : "";
  tell(`Replaced “${word.text}” with “${editor.value.slice(start, end)}”.${doubt}`);
}

async function fetchSubstitutes(place, signal) {
  const text = editor.value.toWellFormed();
  const body = JSON.stringify({ text, ...place, level: level() || undefined });
  const headers = { "Content-Type": "application/json" };
  let response, answer;
  try {
    response = await fetch("suggest", { method: "POST", headers, body, signal });
    answer = await response.json();
  } catch {
    throw new Error("The server does not answer. Your text is safe here: start it, and try again.");
  }
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

// After a click the editor keeps the focus, since the click may only have been to type there.
async function ask(place, { focus, y }) {
  forgetQuestion();
  const own = (question = { place, y, asking: new AbortController() });
  tell("Looking for words…");
  let word;
  try {
    word = await fetchSubstitutes(place, own.asking.signal);
  } catch (error) {
    if (question !== own) return;
    question = null;
    return tell(error.message, true);
  }
  if (question !== own) return;
  if (word.start === word.end) {
    question = null;
    return tell(focus ? "There is no word here to replace. Put the cursor in one." : "");
  }
  const marked = mark(word.start, word.end);
  const line = [...marked.getClientRects()].findIndex((box) => y <= box.bottom);
  if (focus) marked.scrollIntoView({ block: "nearest" });
  const kind = level() && `${level()} `;
  const count = word.substitutes.length;
  tell(`${count || "No"} ${kind}${count === 1 ? "word" : "words"} for “${word.text}”.`);
  own.word = word;
  menu.open({
    title: `${TITLES[level()]} “${word.text}”`,
    options: word.substitutes,
    empty: `No ${kind || "other "}word fits here.`,
    focus,
    anchor: () => marked.getClientRects()[line] ?? marked.getBoundingClientRect(),
    spares: (element) => element === editor || levels.contains(element),
    onChoose: (substitute) => choose(word, substitute),
    onClose: (refocus) => {
      if (refocus) editor.focus({ preventScroll: true });
      forgetQuestion();
    },
  });
}

function askAtCursor() {
  const { value, selectionStart: start, selectionEnd: end } = editor;
  // A cursor just after a word, as when it has been typed, means that word.
  const inWord = /^[\p{L}\p{M}]/u.test(value.slice(start, start + 2));
  const back = value.slice(Math.max(start - 2, 0), start).match(/[\p{L}\p{M}]$/u)?.[0].length ?? 0;
  ask(start < end ? { start, end } : { offset: inWord ? start : start - back }, { focus: true });
}

// The offset of the letter under the pointer. The caret alone is no guide, as a click on the
// empty rest of a line puts it by the last word.
function letterAt({ clientX: x, clientY: y }) {
  const { value, selectionStart: caret } = editor;
  mark();
  const range = new Range();
  const before = [...value.slice(Math.max(caret - 2, 0), caret)].at(-1) ?? "";
  const after = [...value.slice(caret, caret + 2)][0] ?? "";
  for (const [at, letter] of [[caret, after], [caret - before.length, before]]) {
    if (!/[\p{L}\p{M}]/u.test(letter)) continue;
    range.setStart(mirror.lastChild, at);
    range.setEnd(mirror.lastChild, at + letter.length);
    const { left, right, top, bottom } = range.getBoundingClientRect();
    if (left - 4 <= x && x <= right + 4 && top - 8 <= y && y <= bottom + 8) return at;
  }
  return null;
}

function askAtPointer(event) {
  const { selectionStart: start, selectionEnd: end } = editor;
  const open = question?.word;
  forgetQuestion();
  const how = { focus: false, y: event.clientY };
  if (start < end) {
    // More than a phrase was selected to be copied or deleted.
    const words = editor.value.slice(start, end).trim().split(/\s+/, 7);
    if (words.length <= 6) ask({ start, end }, how);
    return;
  }
  const offset = letterAt(event);
  // A second click on a word puts its menu away, to edit it.
  if (offset !== null && !(open?.start <= offset && offset < open?.end)) ask({ offset }, how);
}

editor.addEventListener("click", askAtPointer);

editor.addEventListener("beforeinput", (event) => {
  const { inputType, timeStamp } = event;
  if (inputType.startsWith("history")) {
    event.preventDefault();
    return travel(inputType === "historyUndo" ? "undo" : "redo");
  }
  const typing = /^(insert(Composition)?Text|deleteContent)/.test(inputType);
  const replacing = editor.selectionStart < editor.selectionEnd && !event.isComposing;
  if (!typing || replacing || timeStamp - typedAt > PAUSE) startStep();
  if (typing) typedAt = timeStamp;
});

editor.addEventListener("input", () => {
  refresh();
  save();
});

editor.addEventListener("keydown", (event) => {
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (event.isComposing) return;
  if ((key === "Enter" && (ctrlKey || metaKey)) || (key === "ArrowDown" && altKey)) askAtCursor();
  else if (key === "ArrowDown" && !shiftKey && menu.rows.length) menu.focus(0);
  else return /^(Arrow|Home|End|Page|Escape)/.test(key) && forgetQuestion();
  event.preventDefault();
});

addEventListener("keydown", (event) => {
  if (!historyKey(event)) return;
  event.preventDefault();
  menu.close(true);
  travel(historyKey(event));
});

// A slow answer must not open its menu after the reader has moved on.
addEventListener("focusin", ({ target }) => {
  if (!menu.element && target !== editor && !levels.contains(target)) forgetQuestion();
});

levels.addEventListener("change", () => {
  if (question) ask(question.place, { focus: false, y: question.y });
  save();
});
find("suggest").addEventListener("click", askAtCursor);
find("undo").addEventListener("click", () => travel("undo"));
find("redo").addEventListener("click", () => travel("redo"));
find("copy").addEventListener("click", async () => tell(await copyText(editor.value)));

const kept = recall(KEY, "sessionStorage") ?? recall(KEY);
if (kept) {
  editor.value = kept.text;
  for (const radio of levels.querySelectorAll("input")) radio.checked = radio.value === kept.level;
}
editor.setSelectionRange(0, 0);
refresh();
