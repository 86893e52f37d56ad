import type { Reply } from "../../core/events.ts";
import type { Effort } from "../../core/settings.ts";
import type { Program } from "../../system/process/program.ts";
import { type Agent, type AgentFactory, type CallContext, labelOf, usersArguments } from "../agent.ts";
import { CallMonitor } from "../call-monitor.ts";
import type { Advice } from "../failures.ts";
import type { Habits } from "./habits.ts";

/** Describes a CLI that Ralph knows by name, and starts over the Agent Client Protocol. */
export interface AcpCli extends Pick<Agent, "loadsRules" | "keys" | "needs"> {
  advice: Advice;
  /** The payer completes the sentence "calls are billed to …". */
  payer: string;
  efforts: readonly Effort[];
  /** The program must ask before it writes or runs anything, since Ralph's answers are what holds its permissions. */
  launch(context: CallContext & { monitor: CallMonitor }, start: (launch: Launch) => Promise<Reply>): Promise<Reply>;
  /** The protocol has no count of a turn that is under way, so a cap holds only if each request is told another way. */
  countsRequests: boolean;
}

interface Launch extends Pick<Program, "argv" | "env"> {
  habits: Habits;
}

export function overAcp(describe: (env: NodeJS.ProcessEnv) => AcpCli): AgentFactory {
  return (settings, env) => {
    const { advice, payer, launch, countsRequests, ...facts } = describe(env);
    const { name, model } = settings.agent;
    const billing = `calls are billed to ${payer}${countsRequests ? "" : `; ${advice.product} reports no cost`}`;
    return {
      ...facts,
      info: { label: labelOf(name, model), billing, reportsCost: countsRequests },
      reportsTokens: countsRequests,
      smallModel: null,

      async call(call) {
        const { runConversation } = await import("./client.ts");
        const monitor = await CallMonitor.open({ call, settings, env, advice });
        return launch({ call, settings, env, monitor }, async ({ argv, env: added = {}, habits }) => {
          const program = { argv: [...argv, ...usersArguments(call, settings)], env: added };
          return monitor.reply(await runConversation({ monitor, call, settings, program, habits }));
        });
      },
    };
  };
}
