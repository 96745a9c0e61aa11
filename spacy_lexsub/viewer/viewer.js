function setUpView(view) {
  const { text, targets, unsure_below: unsureBelow } = JSON.parse(view.dataset.doc);
  const [page, status, undoButton, resetButton, copyButton] = [
    "text", "status", "undo", "reset", "copy",
  ].map((name) => view.querySelector(`.lexsub-${name}`));
  const menu = new Menu(view, unsureBelow);
  const twins = [...document.querySelectorAll(`.lexsub[data-key="${view.dataset.key}"]`)];
  const key = `lexsub:${location.pathname}:${view.dataset.key}:${twins.indexOf(view)}`;
  // For each changed target, which substitute. A saved page holds them in its attribute.
  let choices = recall(key) ?? JSON.parse(view.dataset.choices ?? "{}");
  const history = { undo: [], redo: [] };

  // The text is built anew, as a saved page holds the changed one.
  const parts = [];
  const part = (node, start, end) => parts.push({ node, start, end });
  const gap = (end) => part(page.appendChild(new Text()), parts.at(-1)?.end ?? 0, end);
  page.replaceChildren();
  const words = targets.map(({ start, end, substitutes }, i) => {
    gap(start);
    const word = add(page, "span", "lexsub-target");
    word.tabIndex = i ? -1 : 0;
    word.setAttribute("role", "button");
    word.setAttribute("aria-haspopup", "menu");
    word.setAttribute("aria-expanded", "false");
    word.classList.toggle("lexsub-weak", substitutes.every(({ score }) => menu.isUnsure(score)));
    part(word, start, end);
    return word;
  });
  gap(text.length);
  let tabStop = words[0];

  function paint() {
    const chosen = Object.entries(choices).map(([i, n]) => [targets[i], targets[i].substitutes[n]]);
    // As in `replace`, what the reader chose for an article stands against its repair.
    const taken = new Set(chosen.map(([target]) => target.start));
    const edits = chosen.flatMap(([target, substitute]) =>
      substitute.edits.map((edit) => ({ ...edit, own: edit.start_char === target.start })),
    );
    parts.forEach(({ node, start, end }, i) => {
      const changed = i % 2 && taken.has(start);
      const inside = edits.filter(
        (edit) => start <= edit.start_char && edit.end_char <= end && (edit.own || !changed),
      );
      const shown = applyEdits(text.slice(start, end), inside, start);
      if (node.textContent !== shown) node.textContent = shown;
    });
    words.forEach((word, i) => {
      const substitute = targets[i].substitutes[choices[i]];
      word.classList.toggle("lexsub-changed", !!substitute);
      word.classList.toggle("lexsub-unsure", !!substitute && menu.isUnsure(substitute.score));
    });
    view.dataset.choices = JSON.stringify(choices);
    // Not `disabled`, which would drop the keyboard's place.
    undoButton.setAttribute("aria-disabled", !history.undo.length);
    resetButton.setAttribute("aria-disabled", !chosen.length);
    status.textContent = chosen.length ? `${chosen.length} changed` : "";
  }

  function show(next) {
    menu.close(true);
    choices = next;
    paint();
    remember(key, choices);
  }

  function change(next) {
    if (JSON.stringify(next) === JSON.stringify(choices)) return;
    history.undo.push(choices);
    history.redo = [];
    show(next);
  }

  function travel(way) {
    if (!history[way].length) return;
    history[way === "undo" ? "redo" : "undo"].push(choices);
    show(history[way].pop());
  }

  function open(word, { clientY }) {
    const i = words.indexOf(word);
    const { start, end, substitutes } = targets[i];
    const original = text.slice(start, end);
    // A phrase may run over two lines.
    const line = [...word.getClientRects()].findIndex((box) => clientY <= box.bottom);
    menu.open({
      title: `Instead of “${original}”`,
      options: [...substitutes, { text: original }],
      current: choices[i] ?? substitutes.length,
      anchor: () => word.getClientRects()[line] ?? word.getBoundingClientRect(),
      spares: (element) => element === word,
      onChoose: (option, n) => {
        const { [i]: _, ...others } = choices;
        change("score" in option ? { ...others, [i]: n } : others);
      },
      onClose: (refocus) => {
        word.setAttribute("aria-expanded", "false");
        if (refocus) word.focus({ preventScroll: true });
      },
    });
    word.setAttribute("aria-expanded", "true");
    // Some notebooks fit a frame to each output. It never shrinks back, so that nothing jumps.
    if (menu.isCramped && window !== parent) {
      const top = word.getBoundingClientRect().bottom - view.getBoundingClientRect().top;
      const needed = top + menu.list.scrollHeight + 100;
      view.style.minHeight = `${Math.max(view.offsetHeight, needed)}px`;
    }
  }

  page.addEventListener("click", (event) => {
    const { target, detail } = event;
    if (!target.matches(".lexsub-target") || detail > 1) return;
    if (target.getAttribute("aria-expanded") === "true") menu.close(true);
    else open(target, event);
  });

  page.addEventListener("mousedown", (event) => {
    if (event.detail > 1 && event.target.matches(".lexsub-target")) event.preventDefault();
  });

  // The words are one stop for Tab, and the arrows move between them.
  page.addEventListener("focusin", ({ target }) => {
    if (!target.matches(".lexsub-target")) return;
    tabStop.tabIndex = -1;
    (tabStop = target).tabIndex = 0;
  });

  view.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const at = words.indexOf(target);
    const on = getComputedStyle(page).direction === "rtl" ? -1 : 1;
    const to = { ArrowRight: at + on, ArrowLeft: at - on, Home: 0, End: words.length - 1 }[key];
    if (historyKey(event)) travel(historyKey(event));
    else if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    else if (["Enter", " ", "ArrowDown"].includes(key)) event.repeat || open(target, event);
    else if (to === undefined) return;
    else words[to]?.focus();
    event.preventDefault();
    event.stopPropagation(); // Jupyter binds the same keys
  });

  undoButton.addEventListener("click", () => travel("undo"));
  resetButton.addEventListener("click", () => change({}));
  copyButton.addEventListener("click", async () => {
    status.textContent = await copyText(page.textContent);
  });
  paint();
}

// A notebook may hold many views, and runs this once for each. A property, unlike an attribute,
// is not saved with the page.
for (const view of document.querySelectorAll(".lexsub[data-doc]")) {
  if (!view.lexsubReady) setUpView(view);
  view.lexsubReady = true;
}
