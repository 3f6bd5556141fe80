// The Transfer tab's side in the browser. Masks follow the slider here, from numbers that came with
// the page; the server is asked for a rewrite only once the controls are still.
//
// Every change of a control raises `version`. A request carries it, and each panel of the reply is stamped
// with it, so a panel is out of date if something that it depends on has changed since.
window.amsf = (() => {
  const SETTLE_MS = 220;
  const TYPING_MS = 600;
  const SAVED_TEXT = "amsf-text";
  const find = (selector) => document.querySelector(selector);
  const stamp = (panel) => Number(find(`${panel} [data-version]`)?.dataset.version ?? -1);
  let choices = {}; // word index → its replacement, its own text to keep it, or null to force a mask
  let version = 0;
  let edition = 0; // the version at which anything but α last changed
  let textVersion = 0; // and at which the words did
  let timer, focused;

  function changed({ words = false, alphaOnly = false, delay = 0 }) {
    version += 1;
    if (!alphaOnly) edition = version;
    if (words) [textVersion, choices] = [version, {}];
    markStale();
    clearTimeout(timer);
    timer = setTimeout(() => find("#transfer").click(), delay);
  }

  function markStale(failed = false) {
    const { classList } = document.body;
    classList.toggle("stale-rewrite", stamp("#output") < version);
    classList.toggle("stale-words", stamp("#output") < textVersion);
    classList.toggle("stale-alternatives", stamp("#alternatives") < version);
    classList.toggle("stale-ladder", stamp("#ladder") < edition);
    classList.toggle("failed-request", failed);
  }

  function paint(alpha, isMasked) {
    const words = [...document.querySelectorAll("#words .word")];
    const masked = words.map(isMasked);
    words.forEach((word, index) => word.setAttribute("aria-pressed", masked[index]));
    const plot = find("#gates .js-plotly-plot");
    if (!plot?.layout?.meta || plot.data[0].x.length !== masked.length) return;
    const { cuts, colours } = plot.layout.meta;
    plot.data[0].marker.color = masked.map((value) => colours[Number(value)]);
    window.Plotly.restyle(plot, { y: [cuts[Math.round(alpha * (cuts.length - 1))]] }, [1]);
  }

  function followSlider() {
    if (find("#auto input").checked) return;
    const alpha = Number(find("#alpha input[type=range]").value);
    paint(alpha, (word) => Number(word.dataset.entry) <= alpha);
  }

  function type(text) {
    const box = find("#text textarea");
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    return box;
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
      requestAnimationFrame(followSlider);
      changed({ alphaOnly: true, delay: SETTLE_MS });
    } else if (target.closest("#auto")) changed({ alphaOnly: true, delay: SETTLE_MS });
    else if (target.closest("#text")) changed({ words: true, delay: TYPING_MS });
  });

  document.addEventListener("click", ({ target }) => {
    const button = target.closest?.(".word, .candidate, .undo, .copy, .example");
    if (!button) return;
    const { index, text } = button.dataset;
    if (button.matches(".example")) return type(button.textContent).scrollIntoView({ behavior: "smooth", block: "center" });
    if (button.matches(".copy")) return stamp("#output") === version && copy(button);
    if (stamp("#output") < textVersion) return; // its index is that of a word in an earlier text
    if (button.matches(".undo")) choices = {};
    else if (button.matches(".candidate")) choices[index] = text;
    else if (index in choices) delete choices[index];
    else choices[index] = button.getAttribute("aria-pressed") === "true" ? text : null;
    focused = `.${button.classList[0]}[data-index="${index}"]`;
    changed({});
  });

  // Gradio reloads the page when it has lost its server.
  addEventListener("pagehide", () => {
    if (textVersion) sessionStorage.setItem(SAVED_TEXT, find("#text textarea").value);
  });

  const drawn = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const NO_CHANGE = { __type__: "update" };

  return {
    state: () => JSON.stringify({ choices, version, edition, has_words: stamp("#words") >= edition }),
    restart: () => changed({ words: true }),
    failed: () => markStale(true),
    ladderDrawn: () => drawn().then(() => markStale(document.body.matches(".failed-request"))),
    open() {
      const text = sessionStorage.getItem(SAVED_TEXT);
      if (text !== null) type(text);
      else changed({});
    },
    // After a reply. Gives the slider the α that Auto found, unless a control has moved since the request.
    async settle() {
      await drawn();
      markStale();
      if (stamp("#output") < version) return followSlider(), NO_CHANGE;
      if (focused && document.activeElement === document.body) find(focused)?.focus({ preventScroll: true });
      focused = undefined;
      const { masks, alpha } = find("#output [data-version]").dataset;
      paint(Number(alpha), (_, index) => masks[index] === "1");
      return find("#auto input").checked ? Number(alpha) : NO_CHANGE;
    },
  };
})();
