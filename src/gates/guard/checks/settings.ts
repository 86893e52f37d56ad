import { isAmong, type Names } from "../names.ts";

export interface Setting {
  name: string;
  values: string[];
}

/** This suffix marks a list that also holds values which cannot be read, such as `...configDefaults.include`. */
export const AND_MORE = ".…";

/**
 * Holds a tool's flags and settings in one flat form: `coverage.thresholds.lines` is `["80"]`. `--fail-under`,
 * `fail_under` and `failUnder` are one name. A short flag keeps its dash and its case.
 */
export class Settings {
  readonly #values = new Map<string, string[]>();

  get all(): Setting[] {
    return Array.from(this.#values, ([name, values]) => ({ name, values }));
  }

  add(name: string, value: string): void {
    const values = this.#values.get(name) ?? [];
    values.push(value);
    this.#values.set(name, values);
  }

  replace(name: string, value: string): void {
    this.#values.set(name, [value]);
  }

  named(names: Names): Setting[] {
    const keys = names.split(/\s+/).map(keyOf).join(" ");
    return this.all.filter(({ name }) => isAmong(keyOf(name), keys));
  }

  get(names: Names): string[] {
    return this.named(names).flatMap(({ values }) => values);
  }

  /** Looks up a name that comes from a file, in which spaces and `*` have no special meaning. */
  exactly(name: string): string[] {
    return this.all.flatMap((each) => (keyOf(each.name) === keyOf(name) ? each.values : []));
  }

  /** Returns a list setting, with the tool's defaults if the setting is absent or extends them. */
  or(names: Names, defaults: string[]): string[] {
    const values = this.get(names);
    const keepsDefaults = values.length === 0 || this.isOn(names.replace(/\S+/g, `$&${AND_MORE}`));
    return keepsDefaults ? [...defaults, ...values] : values;
  }

  isOn(names: Names): boolean {
    return this.get(names).some((value) => !isOff(value));
  }

  toString(): string {
    return JSON.stringify(this.all);
  }
}

export function isOff(value: string): boolean {
  return /^(?:false|none|null|)$/i.test(value);
}

function keyOf(name: string): string {
  return /^-\w$/.test(name) ? name : name.replace(/[-_]/g, "").toLowerCase();
}
