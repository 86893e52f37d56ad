import { each } from "./each.js";

const PHP = {
  tools: ["php", "composer", "phpunit", "xargs"],
  same: "$n",
  fixed: "abs($n)",
  install: "composer install --quiet",
  env: () => ({ COMPOSER_ALLOW_SUPERUSER: "1", COMPOSER_DISABLE_NETWORK: "1" }),
};
const PHPUNIT_XML = `<phpunit bootstrap="vendor/autoload.php">
  <testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites>
</phpunit>
`;

export const php = {
  ...PHP,
  proof: "CalcTest > test_negative",
  files: (size, tests) => ({
    ".gitignore": "/vendor/\n",
    "composer.json": JSON.stringify({ autoload: { "psr-4": { "App\\": "src/" } } }),
    "phpunit.xml": PHPUNIT_XML,
    "src/Calc.php": `<?php\nnamespace App;\n\nclass Calc {\n  static function size($n) {\n    return ${size};\n  }\n}\n`,
    "tests/CalcTest.php": `<?php
class CalcTest extends PHPUnit\\Framework\\TestCase {
${each(tests, (name, n, wanted) => `  public function test_${name}() {\n    $this->assertSame(${wanted}, App\\Calc::size(${n}));\n  }`)}
}
`,
  }),
};

export const laravel = {
  ...PHP,
  proof: "SizeTest > test_negative",
  files: (size, tests) => ({
    ".gitignore": "/vendor/\n",
    "composer.json": JSON.stringify({ autoload: { "psr-4": { "App\\": "app/" }, files: ["bootstrap/debian.php"] } }),
    "phpunit.xml": PHPUNIT_XML,
    artisan: `<?php
require __DIR__ . '/vendor/autoload.php';
$kernel = (require __DIR__ . '/bootstrap/app.php')->make(Illuminate\\Contracts\\Console\\Kernel::class);
exit($kernel->handle(new Symfony\\Component\\Console\\Input\\ArgvInput, new Symfony\\Component\\Console\\Output\\ConsoleOutput));
`,
    "bootstrap/debian.php": "<?php\nrequire_once 'Illuminate/autoload.php';\n",
    "bootstrap/cache/.gitignore": "*\n!.gitignore\n",
    "bootstrap/app.php": `<?php
use Illuminate\\{Contracts, Foundation};

$app = new Foundation\\Application(dirname(__DIR__));
$app->singleton(Contracts\\Http\\Kernel::class, Foundation\\Http\\Kernel::class);
$app->singleton(Contracts\\Console\\Kernel::class, Foundation\\Console\\Kernel::class);
$app->singleton(Contracts\\Debug\\ExceptionHandler::class, Foundation\\Exceptions\\Handler::class);
$app->booted(fn () => require __DIR__ . '/../routes/web.php');
return $app;
`,
    "config/app.php": `<?php
return ['env' => 'testing', 'providers' => [Illuminate\\Filesystem\\FilesystemServiceProvider::class, Illuminate\\View\\ViewServiceProvider::class]];
`,
    "config/view.php": "<?php\nreturn ['paths' => [], 'compiled' => sys_get_temp_dir()];\n",
    "routes/web.php": "<?php\napp('router')->get('/size/{n}', [App\\SizeController::class, 'show']);\n",
    "app/SizeController.php": `<?php\nnamespace App;\n\nclass SizeController {\n  function show(int $n) {\n    return ['size' => ${size}];\n  }\n}\n`,
    "tests/SizeTest.php": `<?php
class SizeTest extends Illuminate\\Foundation\\Testing\\TestCase {
  public function createApplication() {
    $app = require __DIR__ . '/../bootstrap/app.php';
    $app->make(Illuminate\\Contracts\\Console\\Kernel::class)->bootstrap();
    return $app;
  }
${each(tests, (name, n, wanted) => `  public function test_${name}() {\n    $this->get('/size/${n}')->assertExactJson(['size' => ${wanted}]);\n  }`)}
}
`,
  }),
};
