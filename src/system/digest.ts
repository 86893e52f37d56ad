import { createHash } from "node:crypto";

export function digest(content: string | Buffer, length = 20): string {
  return createHash("sha256").update(content).digest("hex").slice(0, length);
}
