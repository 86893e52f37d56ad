/** `$name`, or a link to the skill's file: `[$name](path)`. */
const MENTION = /\$([\w:-]+)(?:\]\s*\(\s*(?:skill:\/\/)?(\/[^)\p{Cc}\p{Cs}]{1,4096}?)\s*\))?/gu;
/** One argument can have 128 KiB on Linux. */
const MOST_BYTES = 100_000;

/**
 * Codex leaves a prompt as it is, but attaches the file of any skill that the text names with a `$`, even one that only
 * a person may invoke. It has no switch for that, so those skills are turned off for the call.
 */
export function withoutSkillMentions(prompt: string): string[] {
  const selectors = new Set(
    [...prompt.matchAll(MENTION)].flatMap(([, name, path]) => [
      `name="${name}"`,
      ...(path ? [`path=${JSON.stringify(path)}`] : []),
    ]),
  );
  let bytes = 0;
  const rules = [...selectors]
    .map((selector) => `{${selector},enabled=false}`)
    .filter((rule) => {
      bytes += Buffer.byteLength(rule) + 1;
      return bytes <= MOST_BYTES;
    });
  return rules.length > 0 ? ["--config", `skills.config=[${rules.join(",")}]`] : [];
}
