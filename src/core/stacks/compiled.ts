import { shellQuote } from "../text.ts";
import type { Commands, Folder, Stack } from "./stack.ts";

const JVM_TESTS = ["**/src/test/**/*.{java,kt,groovy,scala}", "**/?*{Test,Tests,Spec}.{java,kt,scala}"];
const GRADLE_FILES = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const SOLUTIONS = ["*.sln", "*.slnx"];
const DOTNET_PROJECTS = ["*.csproj", "*.fsproj", "*.vbproj"];
/** The user's own `build` may be set up in another way, and its cache holds paths that are wrong in a copy. */
const CMAKE_FOLDER = "cmake-build-check";
const CMAKE_BUILD = `cmake -S . -B ${CMAKE_FOLDER} && cmake --build ${CMAKE_FOLDER}`;

export const rust: Stack = {
  name: "rust",
  language: "Rust",
  manifests: ["Cargo.toml"],
  checks(folder) {
    // In a workspace with a package at its root, Cargo takes only that one unless told otherwise.
    const scope = /^\s*\[workspace\b/m.test(folder.read("Cargo.toml")) ? " --workspace" : "";
    return { build: `cargo build${scope}`, test: `cargo test${scope}` };
  },
  rank: "guess",
  isBasic: () => true,
  // The members of a workspace share the lock file at its top.
  standsAlone: (folder) => folder.has("Cargo.lock"),
  tools: ["cargo", "rustc", "rustfmt"],
  homeCaches: {
    cargo: ["~/.cargo/registry", "~/.cargo/git", "$CARGO_HOME/registry", "$CARGO_HOME/git", "$CARGO_TARGET_DIR"],
  },
  testFiles: ["**/tests/**/*.rs"],
};

export const go: Stack = {
  name: "go",
  language: "Go",
  manifests: ["go.mod"],
  checks: () => ({ build: "go build ./...", lint: "go vet ./...", test: "go test ./... -v" }),
  rank: "guess",
  isBasic: () => true,
  // `./...` stops at another module.
  standsAlone: (folder) => folder.find(/_test\.go$/, 3).length > 0,
  tools: ["go", "gofmt"],
  dependencySigns: { vendor: "modules.txt" },
  homeCaches: { go: ["~/go/pkg", "$GOPATH/pkg", "$GOMODCACHE", "$GOCACHE"] },
  testFiles: ["**/*_test.go"],
};

export const maven: Stack = {
  name: "maven",
  language: "Java",
  manifests: ["pom.xml"],
  checks: (folder) => ({ test: `${wrapper(folder, "mvnw") ?? "mvn"} -B test` }),
  rank: "guess",
  runtime: "java",
  tools: ["mvn", "./mvnw", "java", "javac"],
  homeCaches: { java: ["~/.m2/repository", "~/.m2/wrapper"] },
  testFiles: JVM_TESTS,
  reports: ["**/target/surefire-reports/TEST-*.xml"],
};

export const gradle: Stack = {
  name: "gradle",
  language: "Java",
  manifests: GRADLE_FILES,
  checks(folder) {
    // Kotlin Multiplatform has no task named `test`.
    const isMultiplatform = /multiplatform/i.test(folder.read(...GRADLE_FILES));
    // Gradle skips tests that it holds to be up to date, and then writes no report.
    const tasks = isMultiplatform ? "cleanAllTests allTests" : "cleanTest test";
    // A project that can be built with both tools has one set of tests.
    return {
      test: !folder.has("pom.xml") && `${wrapper(folder, "gradlew") ?? "gradle"} ${tasks} --continue --no-daemon`,
    };
  },
  rank: "guess",
  runtime: "java",
  standsAlone: (folder) => folder.has("gradlew"),
  tools: ["gradle", "./gradlew", "java", "javac", "kotlinc"],
  caches: [".gradle/", ".kotlin/"],
  output: ["build"],
  homeCaches: { java: ["~/.gradle", "$GRADLE_USER_HOME"] },
  testFiles: [...JVM_TESTS, "**/src/*Test/**/*.{java,kt}"],
  reports: ["**/build/test-results/**/TEST-*.xml"],
};

export const dotnet: Stack = {
  name: "dotnet",
  language: ".NET",
  manifests: [...SOLUTIONS, ...DOTNET_PROJECTS],
  checks: dotnetChecks,
  rank: "guess",
  hasTestProjects: true,
  tools: ["dotnet"],
  output: ["bin", "obj"],
  homeCaches: { dotnet: ["~/.nuget/packages", "~/.local/share/NuGet", "~/.dotnet"] },
  testFiles: ["**/?*{Test,Tests,Spec,Specs}.{cs,fs,vb}", "**/*{.Test,Tests}/**/*.{cs,fs,vb}"],
};

export const cmake: Stack = {
  name: "cmake",
  language: "C and C++",
  manifests: ["CMakeLists.txt"],
  isPresent: (folder) =>
    // A file that names no project is part of another's build. Beside these manifests, it usually builds an extension.
    /^\s*project\s*\(/im.test(folder.read("CMakeLists.txt")) &&
    (usesCTest(folder) || !folder.has("pyproject.toml", "setup.py", "Cargo.toml", "Package.swift", "package.json")),
  // CTest builds nothing itself.
  checks: (folder) =>
    usesCTest(folder)
      ? { test: `${CMAKE_BUILD} && ctest --test-dir ${CMAKE_FOLDER} --output-on-failure` }
      : { build: CMAKE_BUILD },
  rank: "guess",
  tools: ["cmake", "ctest", "make", "ninja", "cc", "c++", "gcc", "g++", "clang", "clang++"],
  caches: ["cmake-build-*/"],
  output: ["build"],
  homeCaches: { ccache: ["$CCACHE_DIR"] },
  testFiles: ["**/{test,tests}/**/*.{c,cc,cpp,cxx}", "**/{test_*,*_test,*_tests}.{c,cc,cpp,cxx}"],
};

export const swift: Stack = {
  name: "swift",
  language: "Swift",
  manifests: ["Package.swift"],
  checks: (folder) => ({
    build: "swift build",
    test: (/\.testTarget\b/.test(folder.read("Package.swift")) || folder.hasFolder("Tests")) && "swift test",
  }),
  rank: "guess",
  tools: ["swift", "swiftc"],
  vendored: ["Pods"],
  // The module cache in this folder holds paths that are wrong in a copy.
  caches: [".build/"],
  homeCaches: { swift: ["~/.swiftpm/cache", "~/.swiftpm/security"] },
  testFiles: ["**/Tests/**/*.swift", "**/?*{Test,Tests,Spec}.swift"],
};

function usesCTest(folder: Folder): boolean {
  return /^\s*(?:enable_testing\s*\(|include\s*\(\s*CTest\b)/im.test(folder.read("CMakeLists.txt"));
}

/** A wrapper that was committed from Windows may lack the permission to run. */
function wrapper(folder: Folder, name: string): string | undefined {
  return folder.has(name) ? `${folder.isProgram(name) ? "" : "sh "}./${name}` : undefined;
}

function dotnetChecks(folder: Folder): Commands {
  const [solutions, projects] = [folder.files(...SOLUTIONS), folder.files(...DOTNET_PROJECTS)];
  const [main = ""] = (solutions.length > 0 ? solutions : projects).toSorted((a, b) => a.length - b.length);
  // `dotnet` refuses to choose among several files.
  const target = solutions.length + projects.length > 1 ? ` ${shellQuote(main.replace(/^-/, "./-"))}` : "";
  const text = folder.read(main);
  const hasTests =
    solutions.length > 0 ? /(?:test|spec)[^"]*proj"/i.test(text) : /Test\.Sdk|[xnt]unit|mstest/i.test(text);
  // The newer test platform has no `--logger`, and takes its target only after a flag.
  const isNewPlatform = /Microsoft\.Testing\.Platform/.test(folder.read("global.json"));
  const test = isNewPlatform
    ? `dotnet test${target && ` --${solutions.length > 0 ? "solution" : "project"}${target}`} --output Detailed`
    : `dotnet test${target} --logger 'console;verbosity=normal'`;
  return { build: `dotnet build${target}`, test: hasTests && test };
}
