import { count } from "../../core/text.ts";
import { indent, type Line, print, printJson, styled, wrapToTerminal } from "../../ui/text/terminal.ts";
import { diagnose } from "../doctor/diagnose.ts";
import { type Finding, Findings } from "../doctor/findings.ts";
import { terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { readRunArguments } from "./run.ts";

const EXIT_PROBLEM = 1;
const STYLES = { ok: "green", note: null, advice: "yellow", problem: "red" } as const;

export default async function doctor(invocation: Invocation): Promise<number> {
  const { promptText, choices: flags } = readRunArguments(invocation);
  const json = invocation.flags.json === true;
  const host = terminalHost(() => {});
  const { signal } = host.cancel;
  const findings = new Findings((finding) => json || signal.aborted || print(describe(finding)));
  const say = (text: string): void => print(process.stderr.isTTY ? [styled("dim", text)] : [], process.stderr);

  const cost = await diagnose({ host, findings, say }, { cwd: process.cwd(), promptText, flags }).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (signal.aborted) return host.exitCode(signal.reason);

  const problems = findings.all.filter(({ level }) => level === "problem").length;
  if (json) printJson({ ok: problems === 0, findings: findings.all, cost });
  else print(["", styled("bold", problems ? `${count(problems, "problem")} would spoil a run.` : "A run can start.")]);
  return problems === 0 ? 0 : EXIT_PROBLEM;
}

function describe({ topic, level, text, fix }: Finding): Line[] {
  const head = `${level.padEnd(8)} ${topic.padEnd(9)}`;
  const [first, ...rest] = wrapToTerminal(
    fix ? `${text}\n${level === "note" ? "Optional" : "Fix"}: ${fix}` : text,
    head.length,
  ).split("\n");
  const style = STYLES[level];
  return [
    style ? styled(style, head + first) : head + first,
    ...rest.flatMap((each) => indent(each, " ".repeat(head.length))),
  ];
}
