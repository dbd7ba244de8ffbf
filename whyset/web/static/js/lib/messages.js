// The server's messages in the visitor's language. They are written, and stored with runs, in English, so each is
// found again among the sentences of the catalogue, and said anew with the same values.
import { catalogue } from "./page.js";

const FIELD = /\{(\w+)[^{}]*\}/;
// Doubled braces stand for themselves. They are set aside, so that FIELD doesn't see them.
const setAside = (form) =>
  form.replace(/\{\{|\}\}|\{[^{}]*\}/g, (found) => ({ "{{": "\ue000", "}}": "\ue001" })[found] ?? found);
const putBack = (text) => text.replaceAll("\ue000", "{").replaceAll("\ue001", "}");
const AFTER_A_SENTENCE = /(?<=[.?…]\s+|\n)(?=\S)/;
// Such as a field's name, or a file and a line.
const PLACE = /^\S+(: (error|warning))?: /;
const [STOPS_IN_VALUES, LONGEST, DEEPEST] = [2, 10000, 3];

let forms = null;

function formOf(english, translation) {
  const pieces = setAside(english).split(FIELD).map(putBack);
  const [words, names] = [0, 1].map((side) => pieces.filter((_, index) => index % 2 === side));
  return { words, names, translation, weight: words.join("").length, span: english.split(AFTER_A_SENTENCE).length };
}

/** The values that make the form into this text, or null. A last value may be missing, with the space before it. */
function valuesIn(text, { words, names }) {
  if (words.length === 1) return text === words[0] ? [] : null;
  const padded = words.at(-1) === "" ? `${text} ` : text;
  if (!padded.startsWith(words[0]) || !padded.endsWith(words.at(-1))) return null;
  const values = [];
  let place = words[0].length;
  for (const word of words.slice(1, -1)) {
    const found = padded.indexOf(word, place);
    if (found < 0) return null;
    values.push(padded.slice(place, found));
    place = found + word.length;
  }
  const end = padded.length - words.at(-1).length;
  values.push(padded.slice(place, end).trimEnd());
  return place > end || names.some((name, index) => name === "count" && !/^[\d,]+$/.test(values[index]))
    ? null
    : values;
}

/** The form with the most words of its own that fits the sentences from `first` on. */
function bestAt(sentences, first) {
  for (const form of forms) {
    // A value may hold full stops too, but one at the start would take in whatever came before.
    const most = Math.min(sentences.length - first, form.words[0] ? form.span + STOPS_IN_VALUES : form.span);
    for (let count = 1; count <= most; count++) {
      const whole = sentences.slice(first, first + count).join("");
      const text = whole.trimEnd();
      const bare = text.endsWith(".") && valuesIn(text.slice(0, -1), form);
      const exact = !bare && valuesIn(text, form);
      const end = (exact ? "" : "。") + (whole.slice(text.length).includes("\n") ? whole.slice(text.length) : "");
      if (exact || bare) return { form, values: exact || bare, count, end };
    }
  }
  return null;
}

export function told(message, depth = 0) {
  if (!message || !catalogue.messages || depth > DEEPEST || message.length > LONGEST) return message;
  forms ??= Object.entries(catalogue.messages)
    .map((pair) => formOf(...pair))
    .sort((a, b) => b.weight - a.weight);
  const sentences = message.split(AFTER_A_SENTENCE);
  let result = "";
  for (let first = 0; first < sentences.length;) {
    const found = bestAt(sentences, first);
    const [place] = sentences[first].match(PLACE) ?? [];
    const behind = place && sentences.with(first, sentences[first].slice(place.length));
    if (place && (!found || bestAt(behind, first)?.form.weight > found.form.weight)) {
      result += place;
      sentences[first] = behind[first];
      continue;
    }
    if (!found) {
      result += sentences[first++];
      continue;
    }
    const { form, values, count, end } = found;
    // One word is a name, and what stands in quotes is somebody's own text. Anything else may be a message too.
    const valueOf = (_, name) => {
      const index = form.names.indexOf(name);
      const isOwn = !values[index].includes(" ") || /[“`]$/.test(form.words[index]);
      return isOwn ? values[index] : told(values[index], depth + 1);
    };
    result += putBack(setAside(form.translation).replace(new RegExp(FIELD, "g"), valueOf)) + end;
    first += count;
  }
  return result;
}
