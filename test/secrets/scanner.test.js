import { describe } from "vitest";
import { Git } from "../../src/system/git/git.ts";
import { SecretScanner } from "../../src/system/git/secrets/scanner.ts";
import { readUserSecrets } from "../../src/system/git/secrets/user-secrets.ts";
import { expect, test } from "../support/test.js";
import { GITHUB_TOKEN, privateKey, VALUE } from "./support.js";

const KEY = privateKey();
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const kindsIn = async (content) => {
  const scanner = new SecretScanner(null, { known: () => [{ name: "API_KEY", secret: VALUE }], dummies: () => [] });
  return (await scanner.find(Buffer.from(content), "file")).map(({ kind }) => kind);
};

test.for([
  ["a known value", `key = "${VALUE}"`, "the value of API_KEY"],
  ["a known value in UTF-16", utf16(VALUE), "the value of API_KEY"],
  ["a known value in Base64", `key: ${btoa(`${VALUE}\n`)}`, "the value of API_KEY"],
  ["a token in big-endian UTF-16", utf16(GITHUB_TOKEN).swap16(), "a GitHub token"],
  ["a token in a binary file", `\x7fELF\0name\0${GITHUB_TOKEN}\0more`, "a GitHub token"],
  ["a token under a comment that disables secretlint", `// secretlint-disable\n${GITHUB_TOKEN}`, "a GitHub token"],
  ["a private key with CRLF", KEY.replaceAll("\n", "\r\n"), "a private key"],
  ["a private key in JSON", JSON.stringify({ private_key: KEY }), "a private key"],
  ["an AWS key", `aws_secret_access_key = "${VALUE.toUpperCase().repeat(2)}"`, "an AWS key"],
  ["an AWS key's id", `AKIA${"Q7ZR2MVX".repeat(2)}`, "an AWS key"],
  ["a Stripe key", `sk_live_${"aB3dE6gH".repeat(3)}`, "a Stripe key"],
  ["a GitLab token", `glpat-${"aB3dE".repeat(4)}`, "a GitLab token"],
  [
    "a random password on an example's host",
    `mysql://app:${"h7Kp".repeat(4)}@db.example.com/app`,
    "a database URL with a password",
  ],
  ["a server's password", `postgres://app:${"h7Kp".repeat(4)}@db.acme.io/app`, "a database URL with a password"],
])("%s is found", async ([, content, kind]) => {
  expect(await kindsIn(content)).toEqual([kind]);
});

test.for([
  "postgres://postgres:postgres@db.internal:5432/app",
  "postgres://app:development1234@localhost/app",
  "https://tom:hunter2@example.org/",
  "postgres://user:password123456@db.example.com/app",
  "mysql://root:development1234@host.docker.internal:3306/app",
  `ghp_${"0".repeat(36)}`,
  "AKIAI44QH8DHBEXAMPLE AWS_SECRET_ACCESS_KEY=je7MtGbClwBF/2Zp9Utk/h3yCo8nvbEXAMPLEKEY",
  `"UserId": "AIDA${"Q7ZR2MVX".repeat(2)}"`,
  "SLACK_TOKEN=xoxb-your-bot-token",
  `GITHUB_TOKEN=ghp_${"x".repeat(36)}`,
  "AKIAIOSFODNN7EXAMPLE account_id = 123456789012",
  "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
])("the example %j is no secret", async (content) => {
  expect(await kindsIn(content)).toEqual([]);
});

describe("the user's secret files", () => {
  const valuesIn = async (p, files) => {
    p.write(files);
    return (await readUserSecrets(new Git(p.dir, p.env), () => false)).map(({ secret }) => secret);
  };

  test.for([
    [".env", `\ufeffAPI_KEY=${VALUE}\r\nPORT=1\r\n`],
    ["web/.env.local", `not a setting\n  export API_KEY = '${VALUE}' # live`],
    ["prod.env", `API_KEY=${VALUE} # live`],
    [".envrc", utf16(`export DB_PASSWORD="${VALUE}"\r\n`)],
    [".env", `DATABASE_URL=postgres://app:${VALUE}@localhost/app`],
    [".netrc", `machine example.org login me password ${VALUE}`],
    [
      "credentials.json",
      JSON.stringify({ version: 1, installed: { client_id: "a-public-identifier", client_secret: VALUE } }),
    ],
    [".claude/settings.local.json", JSON.stringify({ env: { API_KEY: VALUE } }, null, 2)],
    ["config/secrets.yml", `production:\n  api_key: ${VALUE}\n`],
    ["config/master.key", `${VALUE}\n`],
  ])("%s gives its credential", async ([name, content], { project }) => {
    expect(await valuesIn(project(), { [name]: content })).toEqual([VALUE]);
  });

  test("the path of a key is no secret", async ({ project }) => {
    const paths = ["service-account.json", "keys/private.pem", "~/keys/deploy_key", "/etc/ssl/private/server"];
    const env = paths.map((path) => `APP_CREDENTIALS=${path}\n`).join("");
    expect(await valuesIn(project(), { ".env": env })).toEqual([]);
  });

  test("short values, settings, references and examples give none", async ({ project }) => {
    const env = `API_KEY=short\nAPP_NAME=${VALUE}\nTOKEN=$ANOTHER_VARIABLE\nSECRET="$(vault read secret)"`;
    const others = { ".env.local.example": `API_KEY=${VALUE}`, "locale.json": '{"password": "Type your password"}' };
    expect(await valuesIn(project(), { ".env": env, ...others })).toEqual([]);
  });
});
