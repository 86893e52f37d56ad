import { scriptChecks } from "./scripts.ts";
import type { Commands, Folder, Stack } from "./stack.ts";

const PHP_REPORT = ".phpunit.cache/junit.xml";
const PHP_SOURCE = ["app", "src", "lib", "routes", "config"];

export const ruby: Stack = {
  name: "ruby",
  language: "Ruby",
  manifests: ["Gemfile", "*.gemspec", "Rakefile", ".rspec"],
  // Many projects have a Gemfile or a Rakefile only for a tool, such as CocoaPods or Jekyll.
  isPresent: (folder) =>
    folder.files("Gemfile", "*.gemspec", "Rakefile", ".rspec").length > 0 &&
    ["lib", "app", "spec", "test"].some((under) => folder.find(/\.rb$/, 3, under).length > 0),
  checks: rubyChecks,
  rank: "guess",
  tools: [
    ...["ruby", "bundle", "rake", "rspec", "rubocop", "rails", "bin/rails", "bin/rake", "bin/rspec", "bin/rubocop"],
    ...["RAILS_ENV=test bin/rails", "RAILS_ENV=test bundle"],
  ],
  runtime: "ruby",
  install: { command: () => "bundle install", sign: /Bundler::GemNotFound|`bundle install`|in locally installed gems/ },
  lockFiles: { "Gemfile.lock": "bundle install" },
  dependencies: ["**/vendor/bundle/"],
  vendored: [".bundle"],
  homeCaches: { bundle: ["~/.bundle/cache"] },
  testFiles: ["**/spec/**/*_spec.rb", "**/test/**/{*_test,test_*}.rb"],
};

export const php: Stack = {
  name: "php",
  language: "PHP",
  manifests: ["composer.json", "phpunit.xml", "phpunit.xml.dist", "artisan"],
  checks: phpChecks,
  rank: "guess",
  runner: "composer",
  tools: ["php", "composer", "phpunit", ...["phpunit", "pest", "phpstan", "pint"].map((name) => `vendor/bin/${name}`)],
  runtime: "php",
  install: {
    command: () => "composer install",
    isDue: (folder, check) =>
      check.includes(" artisan ")
        ? /vendor\/autoload/.test(folder.read("artisan")) && !folder.has("vendor/autoload.php")
        : check.includes("vendor/bin/") && !folder.hasFolder("vendor/bin"),
  },
  lockFiles: { "composer.lock": "composer install" },
  dependencySigns: { vendor: "composer/installed.json" },
  caches: [".phpunit.cache/", ".phpunit.result.cache"],
  homeCaches: { composer: ["~/.composer/cache"] },
  testFiles: ["**/?*{Test,Tests,Spec}.php"],
  reports: [PHP_REPORT],
};

export const elixir: Stack = {
  name: "elixir",
  language: "Elixir",
  manifests: ["mix.exs"],
  checks: () => ({ build: "mix compile", test: "mix test --trace" }),
  rank: "guess",
  tools: ["mix", "elixir", "MIX_ENV=test mix"],
  install: { command: () => "mix deps.get", sign: /run "mix deps\.get"/ },
  lockFiles: { "mix.lock": "mix deps.get" },
  dependencySigns: { deps: "../mix.exs" },
  output: ["_build"],
  homeCaches: { mix: ["~/.hex"] },
  testFiles: ["**/test/**/*_test.exs"],
};

function rubyChecks(folder: Folder): Commands {
  const run = folder.has("Gemfile") ? "bundle exec " : "";
  const gems = folder.read("Gemfile", ...folder.files("*.gemspec"));
  const lint = folder.has(".rubocop.yml") && /rubocop/.test(gems) && `${run}rubocop`;
  const hasSpecs = folder.has(".rspec") || folder.find(/_spec\.rb$/, 3, "spec").length > 0;
  // Minitest has specs too.
  if (hasSpecs && (!/minitest/.test(gems) || /rspec/.test(gems)))
    return { lint, test: `${run}rspec --format documentation` };
  if (folder.has("bin/rails"))
    return { lint, test: `${folder.isProgram("bin/rails") ? "" : "ruby "}bin/rails test -v` };
  const rakefile = folder.read("Rakefile");
  const task = /(?:\btask|TestTask\.\w+)\W+(test|spec)\b/.exec(rakefile)?.[1] ?? (/TestTask/.test(rakefile) && "test");
  if (task) return { lint, test: `${run}rake ${task} TESTOPTS=-v` };
  const loadAll = `${run}ruby -Ilib -Itest -e 'Dir["test/**/{*_test,test_*}.rb"].each { |f| require "./#{f}" }' -- -v`;
  return { lint, test: folder.find(/_test\.rb$|^test_.*\.rb$/, 3, "test").length > 0 && loadAll };
}

function phpChecks(folder: Folder): Commands {
  const manifest = folder.read("composer.json");
  const requires = (name: RegExp): boolean => name.test(manifest);
  const scripts = scriptChecks("composer run-script", folder.scripts("composer"));
  const source = PHP_SOURCE.filter((name) => folder.hasFolder(name)).join(" ");
  const isSetUp = folder.files("phpunit.xml*", "phpunit.dist.xml").length > 0;
  const phpunit = requires(/phpunit/) || folder.has("vendor/bin/phpunit") ? "vendor/bin/phpunit" : "phpunit";
  // Laravel's `test` command comes from a package of its own.
  const hasCommand = folder.has("artisan") && (requires(/nunomaduro\/collision/) || !isSetUp);
  const runner = hasCommand ? "php artisan test" : requires(/"pestphp\/pest"/) ? "vendor/bin/pest" : phpunit;
  const test = `${runner} --log-junit ${PHP_REPORT}`;
  const hasTests = folder.find(/Test\.php$/, 3, "tests").length > 0;
  return {
    // PHP compiles a file only when it is loaded, so tests miss a syntax error in any other.
    build: source !== "" && `find ${source} -name '*.php' -print0 | xargs -0 -n1 php -l`,
    typecheck:
      folder.files("phpstan*.neon*").length > 0 &&
      requires(/(?:php|lara)stan/) &&
      "vendor/bin/phpstan analyse --no-progress",
    lint: scripts.lint,
    test: isSetUp || folder.has("artisan") ? test : (scripts.test ?? (hasTests && `${test} tests`)),
  };
}
