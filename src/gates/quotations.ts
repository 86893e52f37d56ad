// Model reviewers also reject correct work, over taste or a requirement of their own. A quotation ties a rejection to
// something that the user asked for.

/** Languages differ on which curly mark opens a quotation, so any of them may. */
const QUOTATION = /["“”„＂]([^"“”„＂]+)["“”＂]|「([^」]+)」|『([^』]+)』|«([^»]+)»/g;
const ELLIPSIS = /…|\.{3}/;
/** These scripts put no space between a word and its neighbour or its ending, so each character counts as a word. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]`;
const WORD = new RegExp(String.raw`${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}])+`, "gu");
const TASK_ID = /^[a-z]{1,2}\d+$/;
const FILLERS = new Set(
  `a an the and or but not no if then so as of to in on at by for from with into is are be was it its this that these
  those all any each must should shall can will do does has have when
  och att det den som en ett der die das und ein eine le la les un une des et de el los las una que`.split(/\s+/),
);
/** A quotation needs this many letters outside its fillers. Two characters of an unspaced script make a word. */
const LEAST_LETTERS = 3;

/** Returns whether `reason` quotes some telling words of `text`. Case, white space and punctuation do not count. */
export function quotesFrom(reason: string, text: string): boolean {
  const source = ` ${wordsOf(text).join(" ")} `;
  const quoted = [...reason.matchAll(QUOTATION)].flatMap((match) => match.slice(1).join("").split(ELLIPSIS));
  return quoted.map(wordsOf).some((words) => isTelling(words) && source.includes(` ${words.join(" ")} `));
}

function wordsOf(text: string): string[] {
  return text.normalize("NFKC").toLowerCase().match(WORD) ?? [];
}

function isTelling(words: string[]): boolean {
  const telling = words.filter((word) => !FILLERS.has(word) && !TASK_ID.test(word));
  return telling.length > 1 || telling.join("").length >= LEAST_LETTERS;
}
