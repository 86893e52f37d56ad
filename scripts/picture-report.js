// Takes the README's picture of the report, from the demo. It needs Chromium on PATH.
import { rmSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import "./setup.js";
import { launchChromium } from "../test/support/browser.js";
import { Sandpit } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const PICTURE = fileURLToPath(new URL("../docs/images/report.png", import.meta.url));
const WIDTH = 1100;

const scratch = makeScratch();
const { code, stdout, stderr } = await new Sandpit(scratch, {}, { git: false }).ralph("demo");
if (code !== 0) throw new Error(`The demo ended with exit ${code}:\n${stdout}${stderr}`);
const [, report] = /report: +(.*)\n$/.exec(stdout);

const browser = await launchChromium(scratch);
const page = await browser.newPage({ viewport: { width: WIDTH, height: 800 }, deviceScaleFactor: 1.5 });
await page.goto(pathToFileURL(report).href);
// Only the second task stays unfolded, since it has a refused attempt.
for (const at of [0, 2]) await page.locator(".task > summary").nth(at).dispatchEvent("click");
const { y } = await page.locator("#changes").boundingBox();
await page.screenshot({ path: PICTURE, fullPage: true, clip: { x: 0, y: 0, width: WIDTH, height: y - 10 } });
await browser.close();
rmSync(scratch, { recursive: true });
console.log(PICTURE);
