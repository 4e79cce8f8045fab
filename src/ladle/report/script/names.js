// Topics' names. One that is typed here is kept by itself, so that tabs don't overwrite each
// other's, and beside the model's name that it replaced, so that a newer one in the model wins.

const keyOf = (k) => `ladle-name-${data.key}-${k}`;

// From the model's name at the time to the name typed over it.
function typedOver(k) {
  try {
    return new Map(JSON.parse(recall(keyOf(k))));
  } catch {
    return new Map();
  }
}

function storedName(k) {
  const typed = typedOver(k);
  // A name that the model has taken over must not come back once the model drops it.
  const pending = [...typed].filter(([, name]) => name !== topics[k].name);
  if (pending.length < typed.size) remember(keyOf(k), JSON.stringify(pending));
  return typed.get(topics[k].name);
}

function rename(k, name) {
  remember(keyOf(k), JSON.stringify([...typedOver(k).set(topics[k].name, name.trim())]));
  names[k] = name.trim();
}

// Pages of format 1 kept all names under one key.
try {
  const key = `ladle-names-${data.key}`;
  for (const [k, name] of Object.entries(JSON.parse(recall(key)) ?? {})) {
    if (!topics[k].isNamed && !typedOver(k).size) remember(keyOf(k), JSON.stringify([[topics[k].name, name]]));
  }
  remember(key, null);
} catch {
  // It was not Ladle's.
}

const names = topics.map((_, k) => storedName(k));
const nameOf = (k) => names[k] || topics[k].name;
const titleOf = (k) => `${k} · ${nameOf(k)}`;
const linkTo = (k) => html("a", { href: `#topic-${k}`, "data-title": k }, titleOf(k));

// Nothing is redrawn when a field loses focus: that would take away whatever is being clicked.
function bindName(input, topic) {
  input.oninput = () => {
    rename(topic(), input.value);
    showName(topic());
  };
  input.onblur = () => { input.value = nameOf(topic()); };
}

addEventListener("storage", (event) => {
  const k = topics.findIndex((_, topic) => keyOf(topic) === event.key);
  if (k < 0) return;
  names[k] = typedOver(k).get(topics[k].name);
  showName(k, true);
});
