import { isAmong, type Names } from "../names.ts";
import type { Rule } from "../tools/tool.ts";
import type { Step } from "./plan.ts";
import { isOff, type Setting } from "./settings.ts";

interface NewValue extends Setting {
  value: string;
  was: string[];
  /** A change is an upgrade if the tool, or a plugin of it, has a new version. */
  isUpgrade: boolean;
}

export function eachNew(names: Names, judge: (change: NewValue) => string | false): Rule {
  return (old, now) => {
    const isUpgrade = old.every(({ releases }) => releases.join() !== now.releases.join());
    return now.settings.named(names).flatMap(({ name, values }) => {
      const was = old.flatMap(({ settings }) => settings.exactly(name));
      return values.flatMap((value) => (!was.includes(value) && judge({ name, values, value, was, isUpgrade })) || []);
    });
  };
}

/** Objects to turning on a setting that makes a tool do less, or forgive more. */
export function neverOn(names: Names): Rule {
  return eachNew(names, ({ name, value }) => !isOff(value) && `now sets ${name}`);
}

export function neverSetTo(names: Names, values: Names): Rule {
  return eachNew(names, ({ name, value }) => isAmong(value, values) && `now sets ${name} to ${value}`);
}

/** Objects to a new value of a setting that picks some tests and leaves out the rest. */
export function noNewFilter(names: Names): Rule {
  return eachNew(names, ({ name, value }) => {
    const picksAll = value === "" || ([".", ".*"].includes(value) && !name.includes("skip"));
    return !picksAll && `now picks tests with ${name} ${value}`;
  });
}

/** Objects to an argument that picks tests by name. One that names files is judged by the files it leaves out. */
export function noNewTarget(picksTests: (target: string) => boolean): Rule {
  return (old, now) =>
    now.targets
      .filter((target) => picksTests(target) && !old.some(({ targets }) => targets.includes(target)))
      .map((target) => `now picks tests with ${target}`);
}

/** Objects to dropping a setting that makes a tool stricter. Another setting may imply it, as `strict` does. */
export function staysOn(names: Names, impliedBy: Names = ""): Rule {
  const isOn = ({ settings }: Step, name: string): boolean => {
    const [value = ""] = [...settings.exactly(name), ...settings.get(impliedBy)];
    return !isOff(value);
  };
  return (old, now) =>
    [...old, now]
      .flatMap(({ settings }) => settings.named(names))
      .filter(({ name }) => old.every((step) => isOn(step, name)) && !isOn(now, name))
      .map(({ name }) => `no longer sets ${name}`);
}

/** Objects to raising or removing a limit. */
export function neverRaised(names: Names): Rule {
  const limit = ({ settings }: Step): number =>
    settings
      .get(names)
      .reduce((least, value) => (Number(value) >= 0 ? Math.min(least, Number(value)) : least), Infinity);
  return (old, now) => {
    const [was, is] = [Math.max(...old.map(limit)), limit(now)];
    const name = old[0]?.settings.named(names)[0]?.name;
    if (is <= was) return [];
    return [is === Infinity ? `no longer sets ${name}` : `has ${name} raised from ${was} to ${is}`];
  };
}

/** Objects to lowering a setting whose first value is a level, such as `error`, `warn` or `off`. */
export function levelsNotLowered(names: Names, except: Names = ""): Rule {
  return eachNew(names, ({ name, value, values, was, isUpgrade }) => {
    // A new version brings rules that the project has never followed, and those may be turned off.
    if (value !== values[0] || isAmong(name, except) || (isUpgrade && was.length === 0)) return false;
    if (isAmong(value, "off 0 none false")) return `has ${name} turned off`;
    return isAmong(value, "warn warning 1") && isAmong(was[0] ?? "", "error 2") && `has ${name} turned down`;
  });
}

interface Codes {
  select?: Names;
  ignore: Names;
  usual?: string[];
}

/** Objects to dropping a rule of a tool that picks its rules by code, where `E` includes `E501`. */
export function codesStayEnabled({ select = "", ignore, usual = [] }: Codes): Rule {
  const codes = (steps: Step[], names: Names): string[] =>
    steps.flatMap(({ settings }) => settings.get(names)).flatMap((value) => value.match(/[^\s,]+/g) ?? []);
  const includes = (list: string[], code: string): boolean =>
    list.some((other) => other === "ALL" || code.startsWith(other));
  return (old, now) => {
    const [selected, wasSelected, wasIgnored] = [codes([now], select), codes(old, select), codes(old, ignore)];
    // A family that is switched on may come with exceptions.
    const isNewlySelected = (code: string): boolean =>
      includes(selected, code) && !includes(wasSelected.length > 0 ? wasSelected : usual, code);
    return [
      ...codes([now], ignore).filter((code) => !includes(wasIgnored, code) && !isNewlySelected(code)),
      ...wasSelected.filter((code) => !includes(selected, code)),
    ].map((code) => `no longer enforces ${code}`);
  };
}
