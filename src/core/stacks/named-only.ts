import type { Stack } from "./stack.ts";

/** Ralph has no checks for these stacks. It knows them so that it can say so, and let an agent run their tools. */
export const NAMED_ONLY: Stack[] = [
  { name: "dart", language: "Dart", manifests: ["pubspec.yaml"], tools: ["dart", "flutter"] },
  { name: "sbt", language: "Scala", manifests: ["build.sbt"], tools: ["sbt"] },
  { name: "zig", language: "Zig", manifests: ["build.zig"], tools: ["zig"] },
  { name: "haskell", language: "Haskell", manifests: ["*.cabal", "stack.yaml"], tools: ["cabal", "stack"] },
  { name: "clojure", language: "Clojure", manifests: ["project.clj", "deps.edn"], tools: ["lein", "clojure"] },
  { name: "ocaml", language: "OCaml", manifests: ["dune-project"], tools: ["dune"] },
].map((row) => ({ ...row, checks: () => ({}), rank: "fallback" }));
