// What the two searches and the marking of words share: reading a query, and matching a word.

// As the model's words are: in lower case, with plain apostrophes and no full-width forms.
const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[’‘ʼ]/g, "'");

// Words, "phrases in quotes", and starts of words, which end in *.
const termsOf = (query) => [...folded(query).matchAll(/["“”]([^"“”]+)["“”]?|[^\s"“”]+/g)].flatMap(([plain, phrase]) => {
  const text = (phrase ?? plain).trim().replace(/\*+$/, "");
  return text ? { text, isPrefix: !phrase && plain.endsWith("*") } : [];
});

// A character in any of the spellings that `folded` makes one.
function spellings(letter) {
  if (letter === "'") return "['’‘ʼ＇]";
  const code = letter.codePointAt(0);
  return code > 0x20 && code < 0x7f ? `[\\x${code.toString(16)}${String.fromCodePoint(code + 0xfee0)}]` : letter;
}

// A letter or digit beside a word makes it part of another, unless that script has no spaces.
const INSIDE = String.raw`(?!${UNSPACED})[\p{L}\p{M}\p{N}]`;
function patternOf(word, isPrefix = false) {
  const letters = [...word];
  return {
    before: isUnspaced(letters[0]) ? "" : `(?<!${INSIDE})`,
    literal: word.split(/[\s_]+/).map((part) => [...part].map(spellings).join("")).join(isUnspaced(word) ? "[\\s_]*" : "[\\s_-]+"),
    after: isUnspaced(letters.at(-1)) ? "" : isPrefix ? `(?:${INSIDE})*` : `(?!${INSIDE})`,
  };
}

// Words share their edges, which are slow to compile.
function anyOf(patterns, flags = "iu") {
  const byEdges = new Map();
  for (const { before, literal, after } of patterns) {
    const [, , literals] = byEdges.get(before + after) ?? [before, after, []];
    byEdges.set(before + after, [before, after, [...literals, literal]]);
  }
  const options = [...byEdges.values()].map(([before, after, literals]) => `${before}(?:${literals.join("|")})${after}`);
  return options.length ? new RegExp(`(${options.join("|")})`, flags) : null;
}
const marked = (text, pattern) =>
  (pattern ? text.split(pattern).map((part, n) => (n % 2 ? html("mark", {}, part) : part)) : text);

// From a word as texts spell it, such as "batteries", to the word that the model counts it as.
const countedAs = new Map(data.words.forms.map(([form, place]) => [form, data.words.list[place]]));
const formsOf = (words) => [...words, ...[...countedAs].flatMap(([form, word]) => (words.includes(word) ? form : []))];
