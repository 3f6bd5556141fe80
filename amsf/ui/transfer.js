// The Transfer tab's side in the browser. Masks follow the slider here, from numbers that came with
// the page; the server is asked for a rewrite only once the controls are still.
window.amsf = (() => {
  const SETTLE_MS = 220;
  const TYPING_MS = 600;
  const find = (selector) => document.querySelector(selector);
  let choices = {}; // word index → its replacement, its own text to keep it, or null to force a mask
  let timer;

  function soon(delay = SETTLE_MS) {
    clearTimeout(timer);
    timer = setTimeout(() => find("#transfer").click(), delay);
  }

  function paint() {
    if (find("#auto input").checked) return;
    const alpha = Number(find("#alpha input[type=range]").value);
    for (const word of document.querySelectorAll("#words .word")) {
      word.setAttribute("aria-pressed", Number(word.dataset.entry) <= alpha);
    }
    const plot = find("#gates .js-plotly-plot");
    if (!plot?.layout?.meta) return;
    const { entries, cuts, colours } = plot.layout.meta;
    plot.data[0].marker.color = entries.map((entry) => colours[Number(entry <= alpha)]);
    window.Plotly.restyle(plot, { y: [cuts[Math.round(alpha * (cuts.length - 1))]] }, [1]);
  }

  async function copy(button) {
    const rewrite = find("#output .rewrite");
    try {
      await navigator.clipboard.writeText(rewrite.textContent);
      button.textContent = "Copied";
    } catch {
      // Pages served over plain HTTP to another machine have no clipboard.
      getSelection().selectAllChildren(rewrite);
      button.textContent = "Press Ctrl+C";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }

  document.addEventListener("input", ({ target }) => {
    if (target.closest("#alpha")) {
      if (find("#auto input").checked) find("#auto input").click();
      requestAnimationFrame(paint);
      soon();
    } else if (target.closest("#text")) {
      choices = {};
      // Until the new text is read, the old words' indices would point at other words.
      for (const stale of document.querySelectorAll(".word, .candidate")) stale.disabled = true;
      soon(TYPING_MS);
    }
  });

  document.addEventListener("click", ({ target }) => {
    const button = target.closest?.(".word, .candidate, .undo, .copy, .example");
    if (!button) return;
    const { index, text } = button.dataset;
    if (button.matches(".copy")) return copy(button);
    if (button.matches(".example")) {
      const box = find("#text textarea");
      box.value = button.textContent;
      box.dispatchEvent(new Event("input", { bubbles: true }));
      box.scrollIntoView({ behavior: "smooth", block: "center" });
    } else if (button.matches(".undo")) choices = {};
    else if (button.matches(".candidate")) choices[index] = text;
    else if (index in choices) delete choices[index];
    else choices[index] = button.getAttribute("aria-pressed") === "true" ? text : null;
    soon(0);
  });

  return {
    soon,
    choices: () => JSON.stringify(choices),
    restart() {
      choices = {};
      soon(0);
    },
    // After a reply: the slider may have moved on while it was on its way.
    settle() {
      for (const fresh of document.querySelectorAll(".word, .candidate")) fresh.disabled = false;
      paint();
    },
  };
})();
