"use strict";
const element = (id) => document.getElementById(id);
const unpacked = new Map();

/** The pieces of HTML that go with the choice made in a select. */
function pieces(select) {
  const pack = document.getElementsByClassName(`${select}-pack`)[element(select).selectedIndex];
  if (!unpacked.has(pack)) {
    const bytes = Uint8Array.from(atob(pack.content.textContent), (letter) => letter.charCodeAt(0));
    const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(pack, new Response(text).json());
  }
  return unpacked.get(pack);
}

function fill(id, html) {
  if (element(id)) element(id).innerHTML = html ?? "";
}

async function showMetric() {
  const shown = await pieces("metric");
  for (const id of ["answer", "tests", "cost", "heat"]) fill(id, shown[id]);
  fill("by-factor", shown[`factor-${element("factor")?.selectedIndex}`]);
}

async function showStream() {
  if (!element("stream")) return;
  const shown = await pieces("stream");
  const curve = shown[`curve-${element("curve-metric").value}`] ?? "<p>This metric is undefined here.</p>";
  fill("curves", curve + shown.share);
  fill("states", shown.states);
}

function hideLearners() {
  const selectors = [...element("learners").querySelectorAll("input")].flatMap((box, number) => {
    const marks = ["fill", "stroke"].map((paint) => `main [${paint}="${box.dataset.colour}"]`);
    return box.checked ? [] : [`[data-learner="${number}"]`, ...marks];
  });
  element("hidden-learners").textContent = selectors.length ? `${selectors.join()} { display: none }` : "";
}

// Updates wait for each other, so that the last choice is the one that stays.
let updates = Promise.resolve();
function update(...steps) {
  for (const step of steps) updates = updates.then(step);
}

element("metric").addEventListener("change", () => {
  const along = element("curve-metric");
  if (along) along.value = element("metric").value.replace(/^(mean|window)_/, "");
  update(showMetric, showStream);
});
element("factor")?.addEventListener("change", () => update(showMetric));
for (const id of ["stream", "curve-metric"]) element(id)?.addEventListener("change", () => update(showStream));
element("learners").addEventListener("change", hideLearners);
// A browser may restore the controls of a page that is opened again.
addEventListener("pageshow", () => update(hideLearners, showMetric, showStream));
