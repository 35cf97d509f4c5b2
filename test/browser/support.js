// What the browser tests share: a browser, the program, and the checks that every page must pass.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
export const BINARY = resolve(process.env.HPASIM ?? join(ROOT, "build/hpasim"));
export const DESKTOP = { width: 1366, height: 820 };
export const PHONE = { width: 390, height: 844 };

export function launch() {
  const executablePath = process.env.PATH.split(delimiter)
    .map(folder => join(folder, "chromium"))
    .find(existsSync);
  assert.ok(executablePath, "These tests need chromium on the PATH.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-background-networking"] });
}

/** `scope` is a test, or anything else with after(). */
export function scratch(scope) {
  const folder = mkdtempSync(join(tmpdir(), "hpasim-browser-"));
  scope.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Status 1 is a missed expectation. */
export function hpasim(cwd, ...words) {
  const ran = spawnSync(BINARY, words, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
  assert.ok(ran.status === 0 || ran.status === 1, `hpasim ${words.join(" ")}: ${ran.stderr}`);
  return ran.stdout;
}

export async function serve(scope, cwd, ...words) {
  const server = spawn(BINARY, ["serve", "--port", "0", ...words], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  scope.after(() => server.kill());
  const [line] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  return /http:\/\/127\.0\.0\.1:\d+\//.exec(line)[0];
}

export const fileUrl = (...parts) => pathToFileURL(join(...parts)).href;

export const settled = page => page.waitForSelector("main[aria-busy=false]");

/** The test fails if the page throws, or asks anything but its own server. Nothing moves unless it asks for that. */
export async function open(scope, browser, url, options = {}) {
  const context = await browser.newContext({ viewport: DESKTOP, reducedMotion: "reduce", ...options });
  const page = await context.newPage();
  const faults = [];
  const home = url.replace(/[^/]*(#.*)?$/, "");
  page.setDefaultTimeout(30000);
  page.on("pageerror", error => faults.push(error.message));
  page.on(
    "request",
    request => request.url().startsWith(home) || request.url().startsWith("data:") || faults.push(request.url()),
  );
  scope.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export async function assertNothingClipped(page) {
  const clipped = await page.evaluate(() => {
    const beyond = (element, box) => element.getBoundingClientRect().right > box.getBoundingClientRect().right + 1;
    const root = document.documentElement;
    return [
      ...(root.scrollWidth > root.clientWidth ? ["the page scrolls sideways"] : []),
      ...[...document.querySelectorAll(".key, .spread > *, .station > *, .transport > *")]
        .filter(
          element =>
            beyond(element, element.parentElement) ||
            (!element.matches(".unseen") && element.scrollWidth > element.clientWidth + 3),
        )
        .map(element => `${element.className}: ${element.textContent}`),
    ];
  });
  assert.deepEqual(clipped, []);
}

export async function assertUsable(page) {
  await assertNothingClipped(page);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`),
    [],
  );
}

/** Wholly inside the window, and under nothing else. */
export async function assertInView(page, ...selectors) {
  for (const selector of selectors) {
    const seen = await page
      .locator(selector)
      .first()
      .evaluate(element => {
        const { top, bottom, left, right } = element.getBoundingClientRect();
        return (
          top >= 0 &&
          bottom <= innerHeight &&
          element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2))
        );
      });
    assert.ok(seen, `${selector} is in view`);
  }
}

export const chart = (page, title) => page.locator(".chart", { has: page.locator("b", { hasText: title }) });
export const pixels = figure =>
  figure
    .locator("canvas")
    .first()
    .evaluate(canvas => canvas.toDataURL());
export const words = async locator => (await locator.innerText()).replace(/\s+/g, " ");

export async function scrubTo(page, seconds) {
  await page.getByRole("slider", { name: "Time in the run" }).fill(String(seconds));
}

/** The seconds of "1m5s". */
export function seconds(text) {
  const UNITS = { d: 86400, h: 3600, m: 60, s: 1 };
  return [...text.matchAll(/([\d.]+)([dhms])/g)].reduce((sum, [, count, unit]) => sum + count * UNITS[unit], 0);
}
