// These are the words in which people state a bound on test coverage: English, Chinese in both scripts, Japanese,
// Korean, Swedish, Danish, Norwegian, German, Dutch, French, Spanish, Portuguese, Italian and Russian.

/** In each list, `_` joins the words of a phrase, and `*` stands for any more letters. */
const WORDS = {
  coverage: `coverage 覆蓋率 覆盖率 涵蓋率 涵盖率 覆蓋度 覆盖度 カバレッジ 커버리지 *täckning* *dækning* *dekning* *abdeckung
    *dekking* couverture cobertura copertura покрыти*`,
  lines: "line lines 行 rad rader radtäckning* zeilen* lignes líneas linhas righe строк",
  statements: "statement statements 語句 语句 陳述式 satstäckning* anweisung* instructions sentencias",
  branches: "branch branches 分支 分岐 ブランチ 분기 gren grenar grentäckning* zweig* ramas ramos ветвей",
  functions: "function functions 函數 函数 函式 関数 funktionstäckning* funktionsabdeckung fonctions funciones funções",
  above: `> above over exceed* more_than greater_than higher_than better_than beyond past 超過 超过 高於 高于 大於 大于 över
    mer_än högre_än överstig* über mehr_als meer_dan boven plus_de supérieure_à dessus más_de superior_a mayor_al mayor_que
    encima acima mais_de maior_que oltre superiore_al più_del выше более больше`,
  atLeast: `>= => ≥ ≧ ⩾ at_least minimum min at_or_above or_equal_to 至少 最少 最低 大於等於 大于等于 不低於 不低于 不少於
    不少于 不小於 不小于 少なくとも 최소 minst åtminstone lägst mindst mindestens minstens minimaal au_moins al_menos
    mínim* pelo_menos almeno minim* минимум`,
  /** These follow the percentage. */
  orMore: `+ or_more or_higher or_above or_better or_greater and_above and_up 以上 或更高 이상 eller_mer eller_högre oder_mehr
    ou_plus o_más ou_mais`,
  below: `< <= ≤ below under less_than lower_than at_most max maximum 低於 低于 小於 小于 少於 少于 以下 未満 högst mindre_än
    lägre_än unter weniger_als onder moins_de dessous menos_de debajo abaixo sotto ниже менее меньше`,
  not: `not no never don't dont doesn't needn't won't shouldn't mustn't can't cannot without avoid 不要 不用 不必 不需 不得 不能
    不可 不應 不应 無需 无需 別 别 inte ej aldrig ikke nicht kein* niet geen pas não non не`,
  /** After these, the percentage is a goal even if the sentence also speaks of the present. */
  to: "to reach* hit 到 至 達 达 till nå til auf naar à al hasta para até до",
  must: `must should shall need needs require* until when once ensure sure keep maintain target goal aim achieve 必須 必须 需要 要求
    確保 确保 保持 維持 维持 目標 目标 ska skall måste bör tills när skal muss soll* moet doit debe deve должно`,
  /** These mark a figure as a report. */
  report: `is was has have had sits stands from by only about around 從 从 由 只有 僅 仅 是 från är ligger fra von ist van est
    es é с`,
  today: `today currently current presently yesterday already right_now 目前 現在 现在 當前 当前 現状 현재 idag i_dag nuvarande
    närvarande derzeit aktuell* momenteel actuellement actual* atualmente attualmente сейчас`,
  past: "dropped fell rose went sank sjönk föll fiel",
  if: "if unless 如果 若 om wenn falls si если",
  done: "done complete completed finished promise 完成 klar klart fertig",
  /** These verbs tell what a program does with a figure. */
  shows: `show* display* print* render* warn* highlight* alert* flag* return* colour* color* badge* 顯示 显示 visa* zeig*`,
  /** A sentence with one of these is about insurance. */
  insurance: "insur* deductible* patient* 保險 保险 försäkring* versicherung* verzekering*",
  /** Beside one of these, the coverage is of something other than tests, or one that no test runner gives. */
  otherKind: `policy policies premium medical dental health loan network signal cellular wifi 4g 5g radio cloud
    sensor area geographic market media news vaccin* browser browsers type types typing doc docs docstring* documentation
    translation* i18n locale mutation sequencing 網路 网络 信號 信号 森林 市場 市场 疫苗 文件 文档 nättäckning*
    mobiltäckning* netzabdeckung assurance seguro`,
  changes: "new changed added modified diff patch 新 nya ny ändrad* neue* nouveau nuevo",
  of: "of for in on för av i für von pour du",
  and: ", ( ) 、 and but then 且 並 并 但 och men og und aber en et mais y pero e и",
  /** A task that has no words but these, beside its bound, asks for nothing else. */
  filler: `test* unit code the a an all our its this it be been at with so that up more total overall whole project app codebase
    repo repository package library module file files add* write raise increase improve bring get boost push lift make stay*
    remain* drop* fall* go level threshold pass* green suite acceptance* criteria description output 測試 测试 單元 单元 程式碼 代碼 代码 提高 提升
    增加 補 补 充 寫 写 將 将 把 讓 让 使 的 要 在 テスト を に 上げる する höj öka förbättra skriv lägg vara på med kod* erhöhe* die der
    augmenter la le de des aumentar el del di dei`,
} as const;

export type Kind = keyof typeof WORDS | "percent" | "other";

export interface Token {
  /** A word can be of several kinds, as `radtäckning` is both `coverage` and `lines`. */
  kinds: Kind[];
  text: string;
}

/** These scripts put no spaces around a word. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー`;
const LETTER = String.raw`[^\P{L}${UNSPACED}]`;
const IS_SPACED = new RegExp(`^(?:${LETTER}|[*\\d])`, "u");
const PERCENT = String.raw`(?:百分之)?\d+(?:[.,]\d+)?(?: ?[-–~] ?\d+)? ?(?:%|per ?cent\b|pro[cz]ent\b)|百分之\d+`;
const NAME = String.raw`(?:${LETTER}|[\d_])(?:${LETTER}|[\d_'/*]|[.-](?=${LETTER}))*`;

function sourceOf(word: string): string {
  return word.replace(/[+()]/g, "\\$&").replaceAll("_", " ").replaceAll("*", `${LETTER}{0,20}`);
}

function buildPatterns(): { token: RegExp; kinds: [Kind, RegExp][] } {
  const lists = Object.entries(WORDS).map(([kind, words]) => [kind as Kind, words.split(/\s+/)] as const);
  const phrases = lists
    .flatMap(([, words]) => words.filter((word) => word.includes("_") || !IS_SPACED.test(word)))
    .sort((a, b) => b.length - a.length)
    .map((word) => sourceOf(word) + (IS_SPACED.test(word) ? `(?!${LETTER})` : ""));
  const kinds = lists.map(([kind, words]): [Kind, RegExp] => {
    return [kind, new RegExp(`^(?:${words.map(sourceOf).join("|")})$`, "u")];
  });
  return {
    token: new RegExp([PERCENT, ...phrases, NAME, `[${UNSPACED}]`].join("|"), "gu"),
    kinds: [["percent", new RegExp(`^(?:${PERCENT})$`, "u")], ...kinds],
  };
}

let patterns: ReturnType<typeof buildPatterns> | undefined;

/** Splits a sentence, which must be in lower case, into its words, comparisons and percentages. */
export function tokensOf(sentence: string): Token[] {
  patterns ??= buildPatterns();
  const { token, kinds } = patterns;
  return Array.from(sentence.matchAll(token), ([text]) => {
    const found = kinds.flatMap(([kind, pattern]) => (pattern.test(text) ? kind : []));
    return { text, kinds: found.length > 0 ? found : ["other"] };
  });
}
