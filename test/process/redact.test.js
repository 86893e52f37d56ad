import { expect, test } from "vitest";
import { redactor } from "../../src/system/process/redact.ts";

const SECRET = "a-secret-of-some-length";

test.for([
  ...["ANTHROPIC", "OPENAI", "CODEX", "GEMINI", "GOOGLE", "AMP", "LINEAR"].map((vendor) => `${vendor}_API_KEY`),
  ...["GITHUB_TOKEN", "GH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"],
])("%s is redacted, even if it was set with a line break", (name) => {
  expect(redactor({ [name]: `${SECRET}\r\n` })(`Use ${SECRET}.`)).toBe(`Use [${name}].`);
});

test("so is a key in OpenCode's configuration, and the whole of one that holds another", () => {
  const redact = redactor({ GH_TOKEN: SECRET, OPENCODE_CONFIG_CONTENT: `{ "apiKey": "${SECRET}-and-more" }` });
  expect(redact(`${SECRET}-and-more`)).toBe("[OPENCODE_CONFIG_CONTENT]");
});
