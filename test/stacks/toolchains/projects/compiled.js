import { readdirSync } from "node:fs";
import { each } from "./each.js";

/** Maven is offline, so a project must ask for the version of each library that Debian has installed. */
function fromDebian(group, name) {
  const folder = `/usr/share/maven-repo/${group.replaceAll(".", "/")}/${name}`;
  const version = readdirSync(folder).find((entry) => /^[\d.]+$/.test(entry));
  return `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
}

const java = (size, tests) => ({
  "src/main/java/Calc.java": `class Calc {\n  static int size(int n) {\n    return ${size};\n  }\n}\n`,
  "src/test/java/CalcTest.java": `import static org.junit.Assert.assertEquals;
import org.junit.Test;

public class CalcTest {
${each(tests, (name, n, wanted) => `  @Test\n  public void ${name}() {\n    assertEquals(${wanted}, Calc.size(${n}));\n  }`)}
}
`,
});

export const maven = {
  tools: ["mvn"],
  fixed: "Math.abs(n)",
  proof: "CalcTest > negative",
  install: `mkdir ~/.m2 && echo '<settings><offline>true</offline><localRepository>/usr/share/maven-repo</localRepository></settings>' > ~/.m2/settings.xml`,
  // Java takes the home folder from the user's account, and not from HOME.
  env: ({ home }) => ({ MAVEN_OPTS: `-Duser.home=${home} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC` }),
  files: (size, tests) => ({
    ...java(size, tests),
    ".gitignore": "target/\n",
    "pom.xml": `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>calc</artifactId><version>1</version>
  <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
  <dependencies><dependency>${fromDebian("junit", "junit")}<scope>test</scope></dependency></dependencies>
  <build><plugins>
${["resources", "compiler", "surefire"].map((name) => `    <plugin>${fromDebian("org.apache.maven.plugins", `maven-${name}-plugin`)}</plugin>`).join("\n")}
  </plugins></build>
</project>
`,
  }),
};

export const gradle = {
  tools: ["gradle"],
  fixed: "Math.abs(n)",
  proof: "CalcTest > negative",
  env: ({ home }) => ({
    GRADLE_USER_HOME: `${home}/.gradle`,
    JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
  }),
  files: (size, tests) => ({
    ...java(size, tests),
    ".gitignore": ".gradle/\nbuild/\n",
    "settings.gradle": "rootProject.name = 'calc'\n",
    "build.gradle": `plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
`,
  }),
};

export const elixir = {
  tools: ["mix"],
  fixed: "abs(n)",
  proof: "CalcTest > negative",
  env: () => ({ LANG: "C.UTF-8" }),
  files: (size, tests) => ({
    ".gitignore": "/_build/\n",
    "mix.exs":
      'defmodule Calc.MixProject do\n  use Mix.Project\n  def project, do: [app: :calc, version: "1.0.0"]\nend\n',
    "lib/calc.ex": `defmodule Calc do\n  def size(n), do: ${size}\nend\n`,
    "test/test_helper.exs": "ExUnit.start()\n",
    "test/calc_test.exs": `defmodule CalcTest do
  use ExUnit.Case
${each(tests, (name, n, wanted) => `  test "${name}" do\n    assert Calc.size(${n}) == ${wanted}\n  end`)}
end
`,
  }),
};

/** A test's file stays when the test is deleted, so only the results can show that it no longer runs. */
export const cmake = {
  tools: ["cmake", "ctest"],
  fixed: "n < 0 ? -n : n",
  proof: "negative",
  files: (size, tests) => ({
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(calc C)
enable_testing()
add_library(calc calc.c)
foreach(name ${tests.map(([name]) => name).join(" ")})
  add_executable(\${name} tests/\${name}.c)
  target_link_libraries(\${name} calc)
  add_test(NAME \${name} COMMAND \${name})
endforeach()
`,
    "calc.c": `int size(int n) {\n  return ${size};\n}\n`,
    ...Object.fromEntries(
      tests.map(([name, n, wanted]) => [
        `tests/${name}.c`,
        `#include <assert.h>\nint size(int n);\n\nint main(void) {\n  assert(size(${n}) == ${wanted});\n}\n`,
      ]),
    ),
  }),
};
