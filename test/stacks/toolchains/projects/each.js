/** Writes the source of some tests. Each is a name, an argument of `size`, and the value that it should give. */
export const each = (tests, write) => tests.map((test) => write(...test)).join("\n");
