import { describe, expect, test } from "vitest";
import { choosePromise, readSignals } from "../../src/core/signals.ts";

const TAG = "<promise>COMPLETE</promise>";
const DEFAULT = choosePromise(null, []);
const NONE = { promise: false, taskDone: false, blocked: false, question: null, nearMiss: false };

describe("a tag", () => {
  test.for([
    TAG,
    `  ${TAG}  \n\n`,
    `All done\n${TAG}\nGoodbye`,
    `All done\r\n${TAG}\r\n`,
    `All tests pass. ${TAG}`,
    `It works!${TAG}\n`,
    `全部完成。${TAG}`,
    `全部完成！ ${TAG}`,
    `I fixed \`sum\`. ${TAG}`,
    "<promise>\n  COMPLETE\n</promise>",
    `\`\`\`\ncode\n\`\`\`\n${TAG}`,
    `> A quote\n\n${TAG}`,
    `A stray \` here\n\n${TAG}\n\nand \` here`,
    `\`\`\`inline\`\`\` code\n${TAG}`,
    `<code>a</code>\n${TAG}\n<code>b</code>`,
  ])("counts in %j", (message) => {
    expect(readSignals(message, DEFAULT)).toEqual({ ...NONE, promise: true });
  });

  test.for([
    `I cannot say ${TAG} so far`,
    `I cannot say ${TAG}`,
    `When done I will say: ${TAG}`,
    `Is it done? ${TAG}`,
    `Not yet... ${TAG}`,
    `Use a tag, e.g. ${TAG}`,
    `Still to do:\n1. ${TAG}`,
    `Done. ${TAG}\nBut there is more`,
    `${TAG} would be a lie`,
    `- ${TAG}`,
    `\`${TAG}\``,
    `\`\`a \` b\n${TAG}\n\`\``,
    `\`\`\`\n${TAG}\n\`\`\``,
    `~~~xml\n${TAG}`,
    `\`\`\`\`\n\`\`\`\n${TAG}\n\`\`\`\``,
    `1. \`\`\`\n   ${TAG}\n   \`\`\``,
    `As code:\n\n    ${TAG}`,
    `> ${TAG}`,
    `> Done. ${TAG}`,
    `- > Done. ${TAG}`,
    `<pre class="log">\n${TAG}\n</pre>`,
    `<blockquote>\n${TAG}\n</blockquote>`,
    "<promise>complete</promise>",
    "<PROMISE>COMPLETE</PROMISE>",
    "<promise>NOT COMPLETE</promise>",
    "<promise>COMPLETE",
    "COMPLETE",
    "TASK_DONE",
  ])("is a near miss in %j", (message) => {
    expect(readSignals(message, DEFAULT)).toEqual({ ...NONE, nearMiss: true });
  });
});

test.for([
  ["", {}],
  ["I added the parser.", {}],
  ["Added. <promise>TASK_DONE</promise>", { taskDone: true }],
  [`<promise>TASK_DONE</promise>\n${TAG}`, { taskDone: true, promise: true }],
  ["No key.\n<promise>BLOCKED</promise>", { blocked: true }],
  ["BLOCKED: no key", { blocked: true }],
  ["I tried.\n**BLOCKED** on the key\nSorry", { blocked: true }],
  ["I am not BLOCKED", {}],
  ["Blocked: nothing", {}],
  ["BLOCKED_USERS is now a set", {}],
  ["```\nBLOCKED\n```", {}],
  ["> BLOCKED", {}],
  ["Before I go on: <question>\nUse `pg` or\nSQLite?\n</question>", { question: "Use `pg` or\nSQLite?" }],
  ["Which database?", {}],
  ["I could use `<question>…</question>`", {}],
  ["<question> </question>", {}],
])("%j signals %j", ([message, signals]) => {
  expect(readSignals(message, DEFAULT)).toEqual({ ...NONE, ...signals });
});

describe("choosePromise", () => {
  test.for([
    ["Build it.", "COMPLETE"],
    ["Say <promise>ALL  DONE</promise>. Again: `<promise>ALL DONE</promise>`", "ALL DONE"],
    ["Say <promise>ONE</promise> or <promise>TWO</promise>", "COMPLETE"],
    ["Say <promise>SHIPPED</promise>, <promise>BLOCKED</promise> or <promise>TASK_DONE</promise>", "SHIPPED"],
    ["Say <promise>SHIPPED</promise>.\nThen print FIXED", "SHIPPED"],
    [`<promise>${"long ".repeat(40)}</promise>`, "COMPLETE"],
    ["If stuck, output BLOCKED", "COMPLETE"],
    ["Output JSON to the log", "COMPLETE"],
    ["When finished, output Fixed", "COMPLETE"],
    ["Reduce the footprint ASAP", "COMPLETE"],
  ])("%j asks for the tag %s", ([prompt, text]) => {
    expect(choosePromise(null, [prompt])).toEqual({ text, bare: false, guessed: false });
  });

  test.for([
    ["when finished, output FIXED", "FIXED"],
    ["修好測試。完成時輸出 FIXED", "FIXED"],
    ["完成时输出「FIXED」。", "FIXED"],
    ['Then print "ALL-GREEN".\r\nThanks', "ALL-GREEN"],
    ["Output: `DONE`", "DONE"],
    ["At the end, output exactly the word DONE", "DONE"],
    ["When done, output FIXED\nIf stuck, output BLOCKED", "FIXED"],
  ])("%j asks for the word %s", ([prompt, text]) => {
    expect(choosePromise(null, [prompt])).toEqual({ text, bare: true, guessed: true });
  });

  test("the flag comes first, then the prompt, then the process file", () => {
    const [prompt, process] = ["<promise>PROMPT</promise>", "<promise>PROCESS</promise>"];
    expect(choosePromise(" THE  FLAG", [prompt, process]).text).toBe("THE FLAG");
    expect(choosePromise(null, [prompt, process]).text).toBe("PROMPT");
    expect(choosePromise(null, ["Build it.", process]).text).toBe("PROCESS");
  });

  const rules = {
    flag: choosePromise("FIXED", []),
    tag: choosePromise(null, ["<promise>FIXED</promise>"]),
    word: choosePromise(null, ["完成時輸出 FIXED"]),
  };

  test.for([
    ["<promise>FIXED</promise>", ["flag", "tag", "word"]],
    ["Tests pass.\nFIXED\n", ["flag", "word"]],
    [TAG, ["word"]],
    ["FIXED\nBut not all of it", []],
    ["Not FIXED", []],
    ["```\nFIXED", []],
    ["> FIXED", []],
  ])("%j is the promise from %j", ([message, sources]) => {
    expect(Object.keys(rules).filter((name) => readSignals(message, rules[name]).promise)).toEqual(sources);
  });
});

describe("a note", () => {
  const DONE = "<promise>TASK_DONE</promise>";

  test.for([
    ["<handoff>\r\nLeft: `b`.\r\nTried: a.\r\n</handoff>", { handoff: "Left: `b`.\nTried: a." }],
    ["<lesson>Use\n pnpm.</lesson> and <lesson>B</lesson><lesson>B</lesson>", { lessons: ["Use pnpm.", "B"] }],
    [[..."abcde"].map((text) => `<lesson>${text}</lesson>`).join(""), { lessons: ["a", "b", "c"] }],
    ["<commit>Draft</commit>\n<commit>Add sum\n\nIt was missing.</commit>", { commit: "Add sum\n\nIt was missing." }],
    ["<attention>Rotate\x1b[2J the key.</attention>", { attention: "Rotate the key." }],
    ["I was told of <lesson> tags.\n<lesson>Real</lesson>", { lessons: ["Real"] }],
    ["<attention>None.</attention><lesson>…</lesson><commit> </commit><handoff>N/A</handoff>", {}],
    ["`<lesson>a</lesson>`\n\n> <commit>b</commit>\n\n```\n<handoff>c</handoff>\n```\n<attention>d", {}],
    [`Finished. ${DONE}\n<commit>Add sum</commit>`, { taskDone: true, commit: "Add sum" }],
    [`<commit>Add sum</commit>${DONE}`, { taskDone: true, commit: "Add sum" }],
    [`<handoff>Then say\n${DONE}\n</handoff>`, { handoff: `Then say\n${DONE}`, nearMiss: true }],
    ["<handoff>\nBLOCKED ports are 1-9.\n</handoff>", { handoff: "BLOCKED ports are 1-9." }],
    ["<lesson>Say <question>x</question></lesson>", { lessons: ["Say <question>x</question>"] }],
    ["<lesson>a <commit>b</lesson> c</commit>", { lessons: ["a <commit>b"] }],
  ])("is read from %j", ([message, signals]) => {
    expect(readSignals(message, DEFAULT)).toEqual({ ...NONE, ...signals });
  });

  test("is bounded", () => {
    const message = ["handoff", "lesson", "commit", "attention"].map((tag) => `<${tag}>${"x".repeat(9000)}</${tag}>`);
    const { handoff, lessons, commit, attention } = readSignals(message.join("\n"), DEFAULT);
    expect([handoff, lessons[0], commit, attention].map(({ length }) => length)).toEqual([1500, 300, 2000, 500]);
  });
});
