import { group, type Setting, text } from "../../core/setting-kinds.ts";
import { INPUT, SETTINGS } from "../../core/setting-table.ts";
import { TRACKER_NAMES, TRACKER_OPTIONS } from "../../services/trackers.ts";

const trackers = TRACKER_NAMES.join(", ");
const SOURCE = group("Input", {
  tasks: {
    ...text("SOURCE", `the name of a file, or ${trackers} or none`),
    fixed: true,
    help: `a task file, ${trackers} or none (default: detected)`,
  },
});

/** The options are Ralph's own settings and the trackers', in the order in which the help shows them. */
export const OPTIONS = { ...SOURCE, ...INPUT, ...group("Issues", TRACKER_OPTIONS), ...SETTINGS };

export type OptionName = keyof typeof OPTIONS;
export type Option = Setting & { name: OptionName; group: (typeof OPTIONS)[OptionName]["group"] };

export const ALL_OPTIONS = Object.entries(OPTIONS).map(([name, row]) => ({ ...row, name }) as Option);
