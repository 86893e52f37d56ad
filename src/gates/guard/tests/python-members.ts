import { type Bindings, definedBy, dotted, type Node, nameOf, undecorated } from "../syntax.ts";
import { type Fate, walk } from "./flow.ts";

export interface Member {
  node: Node;
  decorators: Node[];
  fate: Fate;
}

/** The functions and classes that a block defines, also under `if`, `try` and `with`. */
export function membersOf(block: Node, bindings: Bindings): Member[] {
  const members: Member[] = [];
  const add = (statement: Node, fate: Fate): void => {
    const node = undecorated(statement);
    if (/^(?:Function|Class)Definition$/.test(node.type))
      members.push({ node, decorators: statement.children.filter(({ type }) => type === "Decorator"), fate });
  };
  walk(block, { fate: "runs", bindings }, (node, { fate }) => {
    if (node === block || node.type === "Body")
      for (const statement of node.children) add(statement, fate === "swallowed" ? "runs" : fate);
    return !/^(?:DecoratedStatement|ClassDefinition)$/.test(node.type);
  });
  return members.toSorted((a, b) => a.node.from - b.node.from);
}

export function withoutMembers(block: Node): Node {
  return {
    ...block,
    children: block.children.filter(
      (each) => !/^(?:DecoratedStatement|ClassDefinition)$/.test(each.type) && definedBy(each)?.[0] !== "pytestmark",
    ),
  };
}

/** The last value that a block gives to each dotted name. */
export function assignmentsIn(block: Node): Map<string, Node | undefined> {
  const statements = block.children.filter(({ type }) => type === "AssignStatement");
  return new Map(statements.map(({ children }) => [dotted(children[0]), children.at(-1)]));
}

/** The members that the block goes on to define again, assign to, delete or hide from the runner. */
export function replacedMembers(block: Node, members: Member[]): Member[] {
  const assigned = assignmentsIn(block);
  const deleted = block.children.flatMap(({ type, children }) => (type === "DeleteStatement" ? children : []));
  return members.filter(({ node }, at) => {
    const name = nameOf(node);
    return (
      members.slice(at + 1).some((later) => nameOf(later.node) === name && later.fate === "runs") ||
      (assigned.get(name)?.from ?? 0) > node.from ||
      assigned.get(`${name}.__test__`)?.text === "False" ||
      deleted.some(({ text }) => text === name)
    );
  });
}
