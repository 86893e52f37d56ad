import type { VNode } from "preact";
import type { Patch } from "../report/model.ts";
import { Command, More } from "./common.tsx";
import { grouped } from "./format.ts";

interface Props {
  patch: Patch;
  /** The command shows the whole diff in a terminal. */
  command: string;
}

export function Changes({ patch, command }: Props): VNode {
  return (
    <div class="card changes">
      <FileList files={patch.listed} total={patch.files} />
      <details>
        <summary>The diff</summary>
        <PatchView patch={patch} command={command} />
      </details>
    </div>
  );
}

export function FileList({ files, total = 0 }: { files: Patch["listed"]; total?: number }): VNode {
  return (
    <ul class="files">
      {files.map((file) => (
        <li key={file.path}>
          <code class="line" title={file.path}>
            {file.path}
          </code>
          <Counts {...file} />
        </li>
      ))}
      <More shown={files.length} of={total} />
    </ul>
  );
}

export function Counts({ added, removed }: { added: number | null; removed: number | null }): VNode {
  if (added === null || removed === null) return <span class="counts soft">binary</span>;
  return (
    <span class="counts">
      <span class="good">+{grouped(added)}</span> <span class="bad">−{grouped(removed)}</span>
    </span>
  );
}

export function PatchView({ patch: { blocks, isCut }, command }: Props): VNode {
  return (
    <>
      <pre class="patch">
        {blocks.map(({ kind, text }, at) => (
          <span key={at} class={kind}>
            {text}
          </span>
        ))}
      </pre>
      {isCut && (
        <p class="soft">
          Cut short. The whole diff: <Command text={command} />
        </p>
      )}
    </>
  );
}
