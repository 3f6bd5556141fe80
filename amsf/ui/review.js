// The Review tab's side in the browser: each key presses a button of the card, and a button sends one decision.
window.amsfReview = (() => {
  const SAVED = "amsf-review";
  const card = () => document.querySelector("#review-sheet .review");
  let decision, answered; // the card that a decision is under way for takes no other

  document.addEventListener("click", ({ target }) => {
    const button = target.closest?.(".review button");
    if (!button || answered === card().dataset.for) return;
    const { action = "accept", text } = button.dataset;
    const box = card().querySelector("textarea");
    if (action === "edit") return box.focus();
    decision = { for: JSON.parse(card().dataset.for), action, text: text ?? box?.value };
    answered = card().dataset.for;
    document.querySelector("#review-send").click();
  });

  document.addEventListener("keydown", (event) => {
    if (!event.target.closest?.(".review") || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const typing = event.target.matches("textarea");
    if (typing && event.key === "Escape") return card().focus();
    const accepts = event.key === "Enter" && !event.shiftKey && !event.target.matches("button");
    const key = accepts ? "a" : typing ? "" : event.key.toLowerCase();
    const button = [...card().querySelectorAll("button")].find((own) => own.dataset.key === key);
    if (!button) return;
    event.preventDefault();
    if (!event.repeat) button.click();
  });

  return {
    decision: () => JSON.stringify(decision),
    drawn() {
      requestAnimationFrame(() =>
        requestAnimationFrame(() => {
          answered = undefined;
          if (!card()?.contains(document.activeElement)) card()?.focus({ preventScroll: true });
        }),
      );
    },
    remember: (code) => code && localStorage.setItem(SAVED, code),
    open(code) {
      if (!code) return;
      localStorage.setItem(SAVED, code);
      document.querySelector("#review-tab-button").click();
    },
    recall: (shown) => localStorage.getItem(SAVED) ?? shown,
  };
})();
