// Topics' names. Each typed name is stored under a key of its own, so that tabs don't overwrite
// each other's. It is stored with the names that it replaces, so that a newer one in the model wins.

const keyOf = (k) => `ladle-name-${data.key}-${k}`;
const store = (k, typed) => remember(keyOf(k), JSON.stringify([...typed]));

// From each name that was replaced to the name typed over it.
function typedOver(k) {
  try {
    return new Map(JSON.parse(recall(keyOf(k))));
  } catch {
    return new Map();
  }
}

// The model's names, as far as this tab knows: a newer report in another tab can tell it of more.
const modelNames = topics.map(({ name }) => name);

function storedName(k) {
  const { name, isNamed } = topics[k];
  const typed = typedOver(k);
  if (isNamed && (typed.get(name) ?? name) === name) {
    // A name that the model has taken over must not come back once the model drops it.
    store(k, new Map([...typed].filter(([, later]) => later !== name)).set(name, name));
  }
  return typed.get(name);
}

// The name before this edit is among those replaced, since the model may have it by now.
function rename(k, name, before) {
  names[k] = name.trim();
  store(k, new Map([...typedOver(k).keys(), modelNames[k], before].map((old) => [old, names[k]])));
}

// Pages of format 1 kept all names under one key.
try {
  const key = `ladle-names-${data.key}`;
  for (const [k, name] of Object.entries(JSON.parse(recall(key)) ?? {})) {
    if (!topics[k].isNamed && !typedOver(k).size) store(k, [[topics[k].name, name]]);
  }
  remember(key, null);
} catch {
  // It was not Ladle's.
}

const names = topics.map((_, k) => storedName(k));
const nameOf = (k) => names[k] || modelNames[k];

// Nothing is redrawn when a field loses focus: that would take away whatever is being clicked.
function bindName(input, topic) {
  let before;
  input.onfocus = () => {
    before = { shown: nameOf(topic()), typed: names[topic()], stored: recall(keyOf(topic())) };
  };
  input.oninput = () => {
    rename(topic(), input.value, before.shown);
    showName(topic());
  };
  input.onkeydown = (event) => {
    // While Chinese is being composed, Escape belongs to the input method.
    if (event.key !== "Escape" || event.isComposing) return;
    names[topic()] = before.typed;
    remember(keyOf(topic()), before.stored);
    input.blur();
    showName(topic());
  };
  input.onblur = () => { input.value = nameOf(topic()); };
}

addEventListener("storage", (event) => {
  const k = topics.findIndex((_, topic) => keyOf(topic) === event.key);
  if (k < 0) return;
  const typed = typedOver(k);
  if (!typed.has(modelNames[k]) && typed.has(names[k]) && typed.get(names[k]) === names[k]) modelNames[k] = names[k];
  names[k] = typed.get(modelNames[k]);
  showName(k, true);
});
