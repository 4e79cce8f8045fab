// Topics' names, which are saved as they are typed. The page defines `showName`.

const names = [...data.names];
const nameOf = (k) => names[k];
const keepName = (input, group, name) => keep(input, `name ${group}`, [["field", "name"], ["topics", group], ["value", name]]);

function bindName(input, topic) {
  let before;
  function rename(name, shown) {
    keepName(input, [topic()], name);
    topics[topic()].isNamed = Boolean(name.trim());
    names[topic()] = shown || names[topic()]; // until the server says what it is called without one
    showName(topic());
  }
  input.onfocus = () => { before = { name: nameOf(topic()), isNamed: topics[topic()].isNamed }; };
  whenTyped(input, () => rename(input.value, input.value.trim()));
  input.onkeydown = (event) => {
    // While Chinese is being composed, Escape belongs to the input method.
    if (event.key !== "Escape" || event.isComposing) return;
    if (keeping.edited === input) rename(before.isNamed ? before.name : "", before.name);
    input.blur();
  };
  input.onblur = () => { if (!unsaved.has(`name ${topic()}`)) input.value = nameOf(topic()); };
}

function showNames(saved) {
  saved.names.forEach((name, k) => {
    topics[k].isNamed = saved.topics[k].isNamed;
    if (name === names[k]) return;
    names[k] = name;
    showName(k, !keeping.edited);
  });
}
