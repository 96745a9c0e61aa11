// What the viewer and the playground share: the menu of substitutes, edits, copying and storage.

function add(parent, tag, className, content = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = content;
  return element;
}

// `text` starts at `shift` in the text that the edits count in.
function applyEdits(text, edits, shift = 0) {
  for (const edit of [...edits].sort((a, b) => b.start_char - a.start_char)) {
    text = text.slice(0, edit.start_char - shift) + edit.new + text.slice(edit.end_char - shift);
  }
  return text;
}

// Returns what to tell the reader.
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return "Copied";
  } catch {
    // Copying a selection instead would bring styles along, and change white space.
    let written = false;
    const write = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
      event.stopImmediatePropagation();
      written = true;
    };
    addEventListener("copy", write, true);
    document.execCommand("copy");
    removeEventListener("copy", write, true);
    return written ? "Copied" : "The browser refused to copy. Select the text and press Ctrl+C.";
  }
}

const warnOnLeaving = (event) => event.preventDefault();

// Where the browser will not store the work, leaving the page asks first.
function remember(key, value, store = "localStorage") {
  try {
    window[store].setItem(key, JSON.stringify({ version: 1, value }));
    return true;
  } catch {
    addEventListener("beforeunload", warnOnLeaving);
    return false;
  }
}

function recall(key, store = "localStorage") {
  try {
    const { version, value } = JSON.parse(window[store].getItem(key));
    return version === 1 ? value : undefined;
  } catch {
    return undefined;
  }
}

// "undo", "redo" or null.
function historyKey({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  if (!(ctrlKey || metaKey) || altKey) return null;
  if (key.toLowerCase() === "z") return shiftKey ? "redo" : "undo";
  return key === "y" && ctrlKey ? "redo" : null;
}

class Menu {
  static MARGIN = 8;
  static NARROWEST_COLUMN = 148;

  // `unsureBelow` is null if the scores are no chances.
  constructor(host, unsureBelow) {
    Object.assign(this, { host, unsureBelow, element: null, rows: [] });
    // A page that was saved with its menu open.
    host.querySelector(".lexsub-menu")?.remove();
  }

  isUnsure(score) {
    return this.unsureBelow !== null && score < this.unsureBelow;
  }

  // An option with no score is the original. The menu follows the box that `anchor` returns.
  // A press on what `spares` accepts leaves it open, and `onClose` is told whether to take focus.
  open({ title, options, current = -1, focus = true, empty, anchor, spares, onChoose, onClose }) {
    this.close(false);
    Object.assign(this, { anchor, onClose, listening: new AbortController() });
    // The top layer is clipped by nothing, and moves nothing.
    const menu = (this.element = add(this.host, "div", "lexsub-menu"));
    menu.popover = "manual";
    add(menu, "div", "lexsub-title", title);
    this.list = add(menu, "div", "lexsub-options");
    this.list.setAttribute("role", "menu");
    this.list.setAttribute("aria-label", title);
    const scores = options.filter((each) => "score" in each).map((each) => each.score);
    this.rows = options.map((option, i) => {
      const row = this.#row(option, scores);
      row.setAttribute("role", current < 0 ? "menuitem" : "menuitemradio");
      if (current >= 0) row.setAttribute("aria-checked", i === current);
      row.addEventListener("click", ({ detail }) => {
        if (detail > 1) return; // the end of a double click that began elsewhere
        this.close(true);
        onChoose(option, i);
      });
      return row;
    });
    this.#legend(scores, empty);
    // A press on the padding must not take the keyboard away.
    menu.addEventListener("mousedown", (event) => event.preventDefault());
    const outside = ({ target }) => menu.contains(target) || spares(target) || this.close(false);
    const listening = { signal: this.listening.signal, capture: true };
    addEventListener("pointerdown", outside, listening);
    addEventListener("focusin", outside, listening);
    addEventListener("keydown", (event) => this.#key(event), listening);
    const follow = ({ target }) => target === this.list || this.place();
    for (const type of ["scroll", "resize"]) {
      addEventListener(type, follow, listening);
      visualViewport.addEventListener(type, follow, listening);
    }
    menu.showPopover();
    this.place();
    const chosen = current >= 0 && "score" in options[current];
    if (focus) this.focus(chosen ? current : 0);
  }

  close(refocus) {
    const menu = this.element;
    if (!menu) return;
    this.listening.abort();
    this.element = null;
    this.rows = [];
    this.onClose(refocus);
    menu.remove();
  }

  focus(i) {
    const row = this.rows.at(i % this.rows.length);
    if (!row) return;
    row.focus({ preventScroll: true });
    const [inner, outer] = [row, this.list].map((each) => each.getBoundingClientRect());
    this.list.scrollTop +=
      Math.max(inner.bottom - outer.bottom, 0) + Math.min(inner.top - outer.top, 0);
  }

  // Under the word or over it, in as few columns as let every row show.
  place() {
    const { MARGIN, NARROWEST_COLUMN } = Menu;
    const { element: menu, list } = this;
    const { offsetLeft: left, offsetTop: top, width, height } = visualViewport;
    const word = this.anchor();
    const within = (y) => Math.min(Math.max(y, top), top + height);
    const [over, under] = [within(word.top) - 4, within(word.bottom) + 4];
    const [above, below] = [over - top - MARGIN, top + height - under - MARGIN];
    const room = Math.max(above, below);
    const scrolled = list.scrollTop;
    Object.assign(menu.style, { maxHeight: "", maxWidth: `${width - 2 * MARGIN}px` });
    const most = Math.min(Math.max(Math.floor((width - 2 * MARGIN) / NARROWEST_COLUMN), 1), 4);
    for (let columns = 1; columns <= most; columns++) {
      this.perColumn = Math.max(Math.ceil(this.rows.length / columns), 1);
      menu.dataset.columns = Math.max(Math.ceil(this.rows.length / this.perColumn), 1);
      menu.style.setProperty("--columns", menu.dataset.columns);
      menu.style.setProperty("--rows", this.perColumn);
      if (menu.offsetHeight <= room) break;
    }
    this.isCramped = menu.offsetHeight > room;
    const down = menu.offsetHeight <= below || below >= above;
    menu.style.maxHeight = `${room}px`;
    menu.style.top = `${down ? under : over - menu.offsetHeight}px`;
    const last = left + width - MARGIN - menu.offsetWidth;
    menu.style.left = `${Math.max(left + MARGIN, Math.min(word.left - MARGIN, last))}px`;
    list.scrollTop = scrolled;
  }

  #row(option, scores) {
    const row = add(this.list, "button", "lexsub-option");
    Object.assign(row, { type: "button", tabIndex: -1 });
    add(row, "span", "lexsub-word", option.text).dir = "auto";
    if (!("score" in option)) {
      add(row, "span", "lexsub-original", "original");
      return row;
    }
    const { score } = option;
    const [chances, unsure] = [this.unsureBelow !== null, this.isUnsure(score)];
    // Rounded down, so that no unsure word shows the figure of a sure one.
    const figure = chances ? `${Math.floor(100 * score + 1e-9)}%` : score.toFixed(2);
    const [low, high] = chances ? [0, 1] : [Math.min(...scores) - 1, Math.max(...scores)];
    const bar = add(add(row, "span", "lexsub-meter"), "span", "lexsub-bar");
    bar.style.width = `${(100 * (score - low)) / (high - low)}%`;
    add(row, "span", "lexsub-score", unsure ? `${figure}?` : figure);
    row.classList.toggle("lexsub-unsure", unsure);
    row.setAttribute("aria-label", `${option.text}, ${figure}${unsure ? ", unsure" : ""}`);
    return row;
  }

  #legend(scores, empty) {
    if (!scores.length) return add(this.element, "div", "lexsub-empty", empty);
    const meaning =
      this.unsureBelow === null
        ? "Higher is better. These scores are not chances."
        : "% = chance that it fits. ";
    const legend = add(this.element, "div", "lexsub-legend", meaning);
    if (!scores.some((score) => this.isUnsure(score))) return;
    add(legend, "span", "lexsub-unsure", "? = unsure.");
  }

  #key(event) {
    const { key, target } = event;
    const at = this.rows.indexOf(target);
    const sideways = { ArrowLeft: at - this.perColumn, ArrowRight: at + this.perColumn }[key];
    if (key === "Escape") this.close(true);
    else if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    else if (key === "Tab") this.close(true);
    else if (key === "ArrowDown") this.focus(at + 1);
    else if (key === "ArrowUp") this.focus(at - 1);
    else if (key === "Home") this.focus(0);
    else if (key === "End") this.focus(-1);
    else if (key === "Enter" || key === " ") event.repeat || target.click();
    else if (sideways === undefined) return;
    else if (this.rows[sideways]) this.focus(sideways);
    event.preventDefault();
    event.stopPropagation(); // Jupyter binds the same keys
  }
}
