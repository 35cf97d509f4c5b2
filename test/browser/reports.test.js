// Reports as a reviewer meets them: from a disk, and the first screen first.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  PHONE,
  ROOT,
  assertInView,
  assertUsable,
  chart,
  fileUrl,
  hpasim,
  launch,
  open,
  pixels,
  scratch,
  words,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

const folder = scratch({ after });
writeFileSync(
  join(folder, "scenario.lua"),
  `return {
  manifests = ${JSON.stringify(join(ROOT, "scenarios/surge/shop.yaml"))}, duration = "10m", expect = { failed = "1%" },
  apps = { shop = { load = curve.ramp { from = 100, to = 600, at = "1m", over = "6m" }, cpu_per_request = "8ms", timeout = "2s" } },
  policies = { ["<b>enough"] = { ["hpa.maxReplicas"] = 20 }, lavish = { ["hpa.minReplicas"] = 20, ["hpa.maxReplicas"] = 20 } },
}`,
);

async function openReport(t, command, ...flags) {
  hpasim(folder, command, "scenario.lua", "--set", "hpa.maxReplicas=3", "--out", command, ...flags);
  const url = fileUrl(folder, command, "report.html");
  const phone = await open(t, browser, url, { viewport: PHONE, colorScheme: "dark" });
  const page = await open(t, browser, url);
  for (const one of [phone, page]) {
    await one.waitForSelector(".chart canvas");
    await assertUsable(one);
  }
  return page;
}

const row = label => `.row:has(> b:has(:text-is('${label}')))`;

test("a run's has the verdict, the cause and the change, and charts that zoom", async t => {
  const page = await openReport(t, "run");
  await assertInView(
    page,
    ".verdict:has(:text('FAIL'))",
    `${row("cause")}:has(:text('at-max-replicas'))`,
    `${row("try")}:has(:text('maxReplicas'))`,
  );
  const metric = chart(page, "CPU utilization");
  assert.match(await words(metric), /target 70% tolerance 63% to 77%/);
  await metric.scrollIntoViewIfNeeded();
  const [whole, { x, y }] = [await pixels(metric), await metric.locator(".canvas").boundingBox()];
  await page.mouse.move(x + 200, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + 400, y + 30, { steps: 3 });
  await page.mouse.up();
  assert.notEqual(await pixels(metric), whole);
  await page.getByRole("button", { name: "Show the whole run" }).click();
  assert.equal(await pixels(metric), whole);

  const plain = await open(t, browser, page.url(), { javaScriptEnabled: false });
  assert.ok(await plain.locator("figure svg").isVisible(), "a picture for a reader without scripts");
});

test("a comparison's says what each policy sets, and why it lost", async t => {
  const page = await openReport(t, "compare", "--seeds", "3");
  await assertInView(
    page,
    ".verdict",
    `${row("lavish")}:has(:text('hpa.minReplicas=20'))`,
    `${row("lavish")}:has(:text('but costs'))`,
  );
  assert.match(
    await words(page.locator(row("baseline")).first()),
    /misses the expectations on 3 of 3 seeds.*maximum of 3/,
  );
  assert.match(await words(chart(page, "Ready replicas")), /baseline <b>enough lavish/);
});

test("a tuning's has the cause, the change and the lag before and after, and no latency below zero", async t => {
  const page = await openReport(t, "tune", "--vary", "hpa.maxReplicas=3,20", "--drills", "none");
  await assertInView(
    page,
    ".verdict",
    `${row("cause")}:has(:text('maximum of 3'))`,
    `${row("change")}:has(:text('maxReplicas 30 -> 20'))`,
  );
  assert.match(
    await words(page.locator("main")),
    /Where the lag went Of today's settings.*at the maximum.*Of the chosen settings/,
  );
  assert.match(await words(chart(page, "Ready replicas")), /today tuned/);
  const labels = await page.locator("figure.own text").allTextContents();
  assert.ok(labels.some(text => text.includes("p95")));
  assert.deepEqual(
    labels.filter(text => /^\s*[-−]\d/.test(text)),
    [],
  );
});
