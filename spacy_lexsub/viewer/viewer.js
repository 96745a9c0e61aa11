// A notebook may hold many views, and runs this once for each.
document.querySelectorAll(".lexsub:not([data-ready])").forEach((view) => {
  view.dataset.ready = "true";
  const text = view.querySelector(".lexsub-text");
  const status = view.querySelector(".lexsub-status");
  let menu = null;
  let opener = null;

  function add(parent, tag, className, content = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.className = className;
    element.textContent = content;
    return element;
  }

  function close(refocus) {
    if (!menu) return;
    const closing = menu;
    menu = null;
    opener.setAttribute("aria-expanded", "false");
    if (refocus) opener.focus();
    closing.remove();
    view.style.minHeight = "";
  }

  function choose(option, isOriginal) {
    opener.textContent = option.text;
    opener.classList.toggle("lexsub-changed", !isOriginal);
    const article = text.querySelector(`[data-article="${opener.dataset.id}"]`);
    if (article) article.textContent = option.article;
    status.textContent = "";
    close(true);
  }

  function open(target) {
    close(false);
    opener = target;
    target.setAttribute("aria-expanded", "true");
    menu = add(view, "div", "lexsub-menu");
    menu.setAttribute("role", "menu");
    const [original, ...substitutes] = JSON.parse(target.dataset.options);
    for (const option of [...substitutes, original]) {
      const row = add(menu, "button", "lexsub-option");
      row.type = "button";
      row.setAttribute("role", "menuitemradio");
      row.setAttribute("aria-checked", option.text === target.textContent);
      add(row, "span", "lexsub-word", option.text);
      if (option === original) {
        add(row, "span", "lexsub-score", "original");
      } else {
        add(row, "span", "lexsub-bar").style.width = `${100 * option.bar}%`;
        add(row, "span", "lexsub-score", option.score.toFixed(2));
      }
      row.addEventListener("click", () => choose(option, option === original));
    }
    const frame = view.getBoundingClientRect();
    const word = target.getBoundingClientRect();
    const top = word.bottom - frame.top + 4;
    menu.style.top = `${top}px`;
    menu.style.left = `${Math.max(0, Math.min(word.left - frame.left, frame.width - menu.offsetWidth))}px`;
    // A notebook clips what hangs out of a cell.
    view.style.minHeight = `${top + menu.offsetHeight}px`;
    menu.firstChild.focus();
  }

  text.addEventListener("click", ({ target }) => {
    if (!target.matches(".lexsub-target")) return;
    if (menu && opener === target) close(true);
    else open(target);
  });

  view.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (target.matches(".lexsub-target") && ["Enter", " ", "ArrowDown"].includes(key)) open(target);
    else if (!menu) return;
    else if (key === "Escape" || key === "Tab") close(true);
    else if (key === "ArrowDown") (target.nextSibling || menu.firstChild).focus();
    else if (key === "ArrowUp") (target.previousSibling || menu.lastChild).focus();
    else if (key === "Enter" || key === " ") target.click();
    else return;
    event.preventDefault();
    event.stopPropagation(); // Jupyter binds the same keys
  });

  document.addEventListener("click", ({ target }) => {
    if (menu && target !== opener && !menu.contains(target)) close(false);
  });

  view.querySelector(".lexsub-copy").addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      status.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(text);
      status.textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
    }
  });
});
