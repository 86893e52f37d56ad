import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { DataConverter } from "@temporalio/client";

type Codec = NonNullable<DataConverter["payloadCodecs"]>[number];
export type Payload = Parameters<Codec["decode"]>[0][number];

const PLAIN = "json/plain";
const PACKED = "json/brotli";
/** Smaller payloads are not compressed, and so stay readable in Temporal's own views. */
const PACKED_FROM_BYTES = 32 * 1024;
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } };

const encodingOf = ({ metadata }: Payload): string => Buffer.from(metadata?.encoding ?? []).toString();
const payload = (encoding: string, data: Uint8Array): Payload => ({
  metadata: { encoding: Buffer.from(encoding) },
  data,
});

function pack(given: Payload): Payload {
  const { data } = given;
  const isLarge = data && data.length >= PACKED_FROM_BYTES && encodingOf(given) === PLAIN;
  return isLarge ? payload(PACKED, brotliCompressSync(data, QUICKLY)) : given;
}

function unpack(given: Payload): Payload {
  return given.data && encodingOf(given) === PACKED ? payload(PLAIN, brotliDecompressSync(given.data)) : given;
}

/** Compresses large payloads. Temporal allows 2 MB, and the state of a long plan is larger. */
export const dataConverter: DataConverter = {
  payloadCodecs: [{ encode: async (all) => all.map(pack), decode: async (all) => all.map(unpack) }],
};

/** Decodes a payload that was read directly from a history. */
export function valueIn<Value>(given: Payload): Value {
  return JSON.parse(Buffer.from(unpack(given).data ?? []).toString());
}
