// The Rate tab's side in the browser: the keys, and what the browser remembers.
window.amsfRating = (() => {
  const SAVED = "amsf-rating";
  const scales = () => [...document.querySelectorAll("#sheet .scale")];
  const focus = (scale) => (scale?.querySelector(":checked") ?? scale?.querySelector("input"))?.focus();

  document.addEventListener("keydown", (event) => {
    const scale = event.target.closest?.("#sheet .scale");
    if (!scale || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") document.querySelector("#save-scores").click();
    if (!/^[1-5]$/.test(event.key)) return;
    scale.querySelector(`[value="${event.key}"]`).checked = true;
    focus(scales()[scales().indexOf(scale) + 1] ?? scale);
  });

  return {
    verdict() {
      const scores = [...document.querySelectorAll("#sheet .rated")].map((row) =>
        [...row.querySelectorAll(".scale")].map((scale) => Number(scale.querySelector(":checked")?.value ?? 0)),
      );
      return JSON.stringify({ for: JSON.parse(document.querySelector("#sheet .rating")?.dataset.for ?? "null"), scores });
    },
    focusFirst: () => setTimeout(() => focus(scales().find((scale) => !scale.querySelector(":checked"))), 100),
    remember: (code, rater) => localStorage.setItem(SAVED, JSON.stringify([code, rater])),
    recall: (...shown) => JSON.parse(localStorage.getItem(SAVED)) ?? shown,
  };
})();
