import type { FunctionComponent, VNode } from "preact";
import { count } from "../../core/text.ts";
import type { Diff, DiffLine, DiffSource, FileDiff } from "../report/model.ts";
import { Command, Fold } from "./common.tsx";
import { grouped } from "./format.ts";

/** A longer diff begins as a list of folded files. */
const MOST_OPEN = 12;
const SIGNS = { added: "+", removed: "-", context: " ", note: "" };
const TAGS = { added: "ins", removed: "del", context: "span", note: "em" } as const;

/** This component stands for the lines that were cut from a file. `index` is the file's place in the diff. */
export type RestOfFile = FunctionComponent<{ source: DiffSource; file: FileDiff; index: number }>;

export function Changes(props: { id: string; source: DiffSource; diff: Diff; Rest: RestOfFile }): VNode {
  const { id, source, diff, Rest } = props;
  if (diff === "lost") return <p class="soft">Git no longer has the snapshots of this work.</p>;
  if (diff.files === 0) return <p class="soft">No file changed.</p>;
  const isOpen = diff.files <= MOST_OPEN;
  const idOf = ({ path }: FileDiff): string => `${id}-${encodeURIComponent(path)}`;
  return (
    <div class="changes">
      <p class="caption">
        <b>{source.title}</b> <span class="soft">{count(diff.files, "file")}</span> <Counts {...diff} />
      </p>
      {isOpen && diff.files > 1 && <FileList files={diff.listed} idOf={idOf} />}
      {diff.listed.map((file, index) => (
        <Fold key={file.path} id={idOf(file)} class="file" open={isOpen} summary={<FileHeading file={file} />}>
          <Lines lines={file.lines} />
          {file.isCut && <Rest key={diff.id} source={source} file={file} index={index} />}
        </Fold>
      ))}
      {diff.listed.length < diff.files && <CutShort source={source} />}
    </div>
  );
}

export function CutShort({ source }: { source: DiffSource }): VNode {
  return (
    <p class="rest soft">
      The rest is too large for a report, and is in the dashboard. The whole diff: <Command text={source.command} />
    </p>
  );
}

function FileHeading({ file }: { file: FileDiff }): VNode {
  return (
    <>
      <code>{file.path}</code> <span class="soft">{file.change}</span> <Counts {...file} />
    </>
  );
}

export function FileList({ files, idOf }: { files: FileDiff[]; idOf?: (file: FileDiff) => string }): VNode {
  return (
    <ul class="files">
      {files.map((file) => {
        const name = (
          <code class="line" title={file.path}>
            {file.path}
          </code>
        );
        return (
          <li key={file.path}>
            {idOf ? <a href={`#${idOf(file)}`}>{name}</a> : name}
            <Counts {...file} />
          </li>
        );
      })}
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

export function Lines({ lines }: { lines: DiffLine[] }): VNode {
  return (
    <pre class="patch">
      {lines.map(({ kind, number, text, tokens = [text] }, at) => {
        const Tag = TAGS[kind];
        return (
          <Tag key={at} data-n={number}>
            {SIGNS[kind]}
            {tokens.map((token, at) =>
              typeof token === "string" ? (
                token
              ) : (
                <b key={at} class={token[0]}>
                  {token[1]}
                </b>
              ),
            )}
          </Tag>
        );
      })}
    </pre>
  );
}
