// The header: the verdict, the count of each status, and how the sessions differ.
"use strict";

/** @param {(statuses: Set<string>) => void} onFilter Given the statuses chosen, if any. */
function showSummary(onFilter) {
  const result = comparison.passed ? "passed" : "failed";
  document.title = `gdiff ${result}: ${comparison.verdict}`;
  Object.assign(byId("result"), { textContent: result, hidden: false });
  byId("result").dataset.status = comparison.passed ? "identical" : "different";
  byId("verdict").textContent = comparison.verdict;
  byId("criteria").textContent = comparison.criteria;

  /** @type {Set<string>} */
  const chosen = new Set();
  const statuses = new Set(comparison.sections.map(({ rows }) => comparison.rows[rows[0]].status));
  for (const status of statuses) {
    const count = String(comparison.counts[status]);
    const share = make("span", "");
    share.style.flexGrow = count;
    const chip = make("button", "chip", make("span", "dot"), make("strong", "", count), status);
    share.dataset.status = chip.dataset.status = status;
    setPressed(chip, false);
    chip.onclick = () => {
      if (!chosen.delete(status)) chosen.add(status);
      setPressed(chip, chosen.has(status));
      onFilter(chosen);
    };
    byId("shares").append(share);
    byId("statuses").append(chip);
  }

  byId("sessions").hidden = comparison.sessions.length === 0;
  for (const { what, control, test } of comparison.sessions) {
    byId("sessions").append(make("span", "", make("b", "", what), ` ${control} \u2192 ${test}`));
  }
}
