// Tells when a Shiny server has answered all that the page has sent.

/** For how many milliseconds a server may hold an input back, as `debounce()` does. */
const SHINY_LULL = 1200;

/** A server works in order, so its answer to a request comes after all earlier output. */
const shinyPing = { isOut: false, isAnswered: false, sendsThen: 0 };

function isShinyBusy() {
  const app = /** @type {any} */ (window).Shiny?.shinyapp;
  if (!app) return false;
  if (document.getElementById("shiny-disconnected-overlay")) {
    newProblems.push({ text: "the Shiny app has disconnected" });
    return false;
  }
  const busy = select("html.shiny-busy, .shiny-bound-output.recalculating");
  if (!app.config || busy.some(hasArea)) {
    shinyPing.isAnswered = false;
    return true;
  }
  if (shinyPing.isOut) return true;
  if (shinyPing.isAnswered && shinyPing.sendsThen === work.socketSends) return false;
  const followsInput = shinyPing.sendsThen !== work.socketSends;
  const answered = () => {
    Object.assign(shinyPing, { isOut: false, isAnswered: true });
    if (followsInput) expectMessages(SHINY_LULL);
  };
  // No server has this method, and its refusal is answer enough.
  app.makeRequest("gdiffPing", [], answered, answered);
  Object.assign(shinyPing, { isOut: true, sendsThen: work.socketSends });
  return true;
}

/** @returns {Problem[]} */
function shinyProblems() {
  const outputs = select(".shiny-output-error:not(.shiny-output-error-validation)");
  return outputs.map(({ id, textContent }) => ({
    text: `the output ${id} failed: ${textContent}`,
  }));
}
