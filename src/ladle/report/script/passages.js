// Marks each sentence of an open document with the topic that its words point to.

const [MOST_MARKED, LEAST_MARKED_SHARE, MOST_MARKING_WORDS] = [4, 0.1, 400];
const markedTopics = (pairs) => pairs.filter(([, share]) => share >= LEAST_MARKED_SHARE).slice(0, MOST_MARKED);
const joinedUp = (word) => word.replace(/[\s_-]+/g, "");

// From a word to its probability in a topic. One whose own is not on the page gets a low one.
function wordsOfTopic(k) {
  const [places, shares] = data.words.shown[k];
  const least = Math.min(...shares);
  const rarer = data.words.found[k].slice(0, MOST_MARKING_WORDS).filter((place) => place >= 0).map((place) => [place, least]);
  return new Map([...rarer, ...places.map((place, n) => [place, shares[n]])].map(([place, share]) => [data.words.list[place], share]));
}

// Returns stretches of the text, each with the place of its topic in `pairs`, or -1.
function passagesOf(text, pairs) {
  const ofTopics = pairs.map(([k]) => wordsOfTopic(k));
  const words = [...new Set(ofTopics.flatMap((own) => [...own.keys()]))].filter((word) => word.trim());
  const forms = formsOf(words).sort((a, b) => b.length - a.length);
  const wordOf = new Map(forms.map((form) => [joinedUp(form), countedAs.get(form) ?? form]));
  const pattern = anyOf(forms.map((form) => patternOf(form)), "giu");
  if (!pattern || !Intl.Segmenter) return [[text, -1]];
  const found = [];
  const unwrapped = text.replace(/\n(?= *\p{Ll})/gu, " ");
  for (const { segment, index } of new Intl.Segmenter("en", { granularity: "sentence" }).segment(unwrapped)) {
    const votes = pairs.map(() => 0);
    for (const [form] of segment.matchAll(pattern)) {
      const word = wordOf.get(joinedUp(folded(form)));
      const chances = pairs.map(([, share], n) => share * (ofTopics[n].get(word) ?? 0));
      const sum = chances.reduce((a, b) => a + b);
      if (sum) chances.forEach((chance, n) => { votes[n] += chance / sum; });
    }
    const place = Math.max(...votes) ? votes.indexOf(Math.max(...votes)) : -1;
    const sentence = text.slice(index, index + segment.length);
    if (found.at(-1)?.[1] === place) found.at(-1)[0] += sentence;
    else found.push([sentence, place]);
  }
  return found;
}

function markedByTopic(text, pairs, pattern) {
  const chosen = markedTopics(pairs);
  return passagesOf(text, chosen).map(([passage, place]) => (place < 0 ? marked(passage, pattern)
    : html("span", { class: `passage of-${place}`, "data-topic": chosen[place][0], title: titleOf(chosen[place][0]) }, marked(passage, pattern))));
}
