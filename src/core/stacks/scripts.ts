// Chooses checks among the scripts that a project has named.
import { type Commands, ROLES, type Role } from "./stack.ts";

/** For each role, the first of these names that is fit to run is the check. */
const NAMES: Record<Role, string[]> = {
  build: ["build"],
  typecheck: ["typecheck", "type-check", "check-types", "check:types", "types:check", "test:types", "lint:types"],
  lint: ["lint", "lint:check", "check:lint", "lint:ci", "test:lint"],
  test: ["test", "tests", "test:unit", "test-unit", "unit-test", "unit", "test:run", "test:ci", "ci:test", "test:once"],
};

const NEVER_ENDS =
  /--watch(?:All)?(?![=\w-])|--watch(?:All)?=true|\b(?:nodemon|watchexec|cargo watch|vitest (?:watch|dev))\b|--ui\b|\btsc\b.* -w\b/;
const REWRITES =
  /--(?:fix|write|apply|autocorrect(?:-all)?|auto-correct|update-?[sS]napshots?)(?![\w-]|=false)|\b(?:jest|vitest)\b.* -u\b|\b(?:gofmt|goimports|gofumpt|prettier)\b.* -w\b|\brubocop\b.* -[aA]\b|\b(?:(?:cargo|go|deno) fmt|(?:ruff|mix|dotnet) format|black|isort|pint|php-cs-fixer fix|phpcbf)\b(?!.*--(?:check|test|dry-run|diff|verify))/;
const NEEDS_SERVICE =
  /\b(?:playwright|cypress|karma|wdio|nightwatch|testcafe|selenium|detox|ng (?:test|e2e)|start-server-and-test|wait-on|vscode-test|docker|docker-compose|podman|kubectl|helm|terraform|xcodebuild)\b|--browser\b/;
const LEAVES_MACHINE =
  /\b(?:deploy|publish|upload|sudo|ssh|scp|rsync|semantic-release|goreleaser|git push|gh release|aws|gcloud|az|heroku|vercel|netlify|flyctl|gh-pages|deployctl|(?:deploy|publish|release)\.(?:sh|[cm]?[jt]s|py|rb))(?![\w.])/;

/** Says whether a script can run unattended: it ends, rewrites no source, and needs no browser, service or account. */
export function isFitToRun(script: string): boolean {
  return ![NEVER_ENDS, REWRITES, NEEDS_SERVICE, LEAVES_MACHINE].some((sign) => sign.test(script));
}

export function leavesMachine(script: string): boolean {
  return LEAVES_MACHINE.test(script);
}

export function scriptFor(role: Role, scripts: Map<string, string>): string | undefined {
  return NAMES[role].find((name) => scripts.has(name) && isFitToRun(scripts.get(name) ?? ""));
}

export function byRole(commandFor: (role: Role) => string | false | undefined): Commands {
  return Object.fromEntries(ROLES.flatMap((role) => [[role, commandFor(role)]]).filter(([, command]) => command));
}

/** Returns a check for each role that has a script, which `starter` runs. */
export function scriptChecks(starter: string, scripts: Map<string, string>): Commands {
  return byRole((role) => {
    const name = scriptFor(role, scripts);
    return name && `${starter} ${name}`;
  });
}
