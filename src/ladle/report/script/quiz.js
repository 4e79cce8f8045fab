"use strict";
// The quiz's page. It knows which option was chosen, and never which is the intruder.

const form = document.getElementById("quiz");
const rater = document.getElementById("rater");
const key = `ladle-quiz-${form.dataset.name}`;
const chosen = () => Object.fromEntries([...form.querySelectorAll("input:checked")].map(({ name, value }) => [name, Number(value)]));
const showCount = () => { document.getElementById("answered").textContent = Object.keys(chosen()).length; };

// A browser may forbid storage; the answers then last until the page is closed.
function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    // Nothing is kept.
  }
}

withStorage((storage) => {
  for (const [task, option] of Object.entries(JSON.parse(storage.getItem(key)) ?? {})) {
    form.querySelector(`[name="${task}"][value="${option}"]`).checked = true;
  }
});
showCount();

form.onchange = () => {
  withStorage((storage) => storage.setItem(key, JSON.stringify(chosen())));
  showCount();
};

form.onsubmit = (event) => {
  event.preventDefault();
  const answers = { quiz: form.dataset.name, rater: rater.value.trim(), answers: chosen() };
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(answers, null, 1)], { type: "application/json" }));
  link.download = `answers-${answers.rater.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  link.click();
  // So that the next rater at this browser doesn't see them.
  withStorage((storage) => storage.removeItem(key));
};
