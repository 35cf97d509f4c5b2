// The lessons as a learner meets them. Expected values follow from the lessons' manifests, or come from `hpasim learn`.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  DESKTOP,
  PHONE,
  ROOT,
  assertInView,
  assertNothingClipped,
  assertUsable,
  chart,
  fileUrl,
  hpasim,
  launch,
  open,
  pixels,
  scratch,
  scrubTo,
  seconds,
  serve,
  settled,
  words,
} from "./support.js";

const browser = await launch();
after(() => browser.close());
const site = scratch({ after });
hpasim(site, "learn", "--export", ".");
const SITES = { "a disk": fileUrl(site, "/"), "the server": await serve({ after }, site) };

async function openLesson(t, address, options, home = SITES["a disk"]) {
  const page = await open(t, browser, home + address, options);
  await settled(page);
  return page;
}

async function move(page, label, key) {
  await page.getByRole("slider", { name: label }).press(key);
  await settled(page);
}

for (const [source, home] of Object.entries(SITES)) {
  for (const [size, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    test(`the lesson on lag, from ${source} on a ${size}`, async t => {
      const colorScheme = (home === SITES["a disk"]) === (viewport === PHONE) ? "dark" : "light";
      const page = await openLesson(t, "lag.html", { viewport, colorScheme }, home);
      assert.equal(
        await page.locator(".step:visible, .chart:visible, .lag:visible").count(),
        0,
        "no answer before the guess",
      );
      await page.getByRole("button", { name: "readiness probe", exact: true }).press("Enter");
      assert.match(await words(page.locator("#intro")), /readiness probe \(a health check on a timer/);
      await assertUsable(page);

      await page.getByRole("button", { name: "About 20 seconds" }).press("Enter");
      await settled(page);
      assert.match(await words(page.locator("#guess")), /Not quite.*Well over a minute/);
      const told = hpasim(site, "learn", "lag").replace(/\s+/g, " ");
      assert.ok(told.includes(await words(page.locator(".step:visible p").first())), "the terminal's text");

      await page.getByRole("button", { name: "Next step" }).press("Enter");
      await settled(page);
      const readyAfter = async () => seconds(/ready after (\S+)\./.exec(await words(page.locator("#outcome")))[1]);
      const [before, drawn] = [await readyAfter(), await pixels(chart(page, "Replicas"))];
      await move(page, "App's start-up", "End");
      assert.equal((await readyAfter()) - before, 90 - 20);
      assert.notEqual(await pixels(chart(page, "Replicas")), drawn);
      assert.match(await words(page.locator(".lag:visible")), /metrics catching up.*start-up.*at first/);
      await chart(page, "Replicas").evaluate(figure => figure.scrollIntoView({ block: "center" }));
      await assertInView(page, "#control-1", "#outcome", ".chart:nth-child(2)");
      await assertUsable(page);

      await scrubTo(page, 200);
      await page.waitForURL(/t=200/);
      await page.reload();
      await settled(page);
      assert.equal(await readyAfter(), before + 70);
      assert.equal(await words(page.locator(".clock")), "3m20s");
      await page.goBack();
      await page.waitForSelector("#controls b:text-is('20s')");
      await page.goBack();
      await page.waitForSelector(".step:visible h2:text('1.')");
    });
  }
}

test("a pod goes through its start, and a sample ages on its way", async t => {
  const page = await openLesson(t, "lag.html#step=1&t=90");
  await page.getByRole("button", { name: "Next scale event" }).click();
  const asked = seconds(await words(page.locator(".clock")));
  assert.match(await words(page.locator(".arithmetic")), /The sync by the HPA.*outside the tolerance.*4 to 5/);
  // A moment to start the container, 20 seconds for the app, and a probe every 5 seconds from 60 on.
  for (const [later, status] of [
    [0, "creating"],
    [20, "starting"],
    [25, "probing"],
    [60, "probing"],
    [70, "ready"],
  ]) {
    await scrubTo(page, asked + later);
    assert.equal(await page.locator(".pods .pod").nth(4).getAttribute("class"), `pod ${status}`, `after ${later}s`);
  }
  assert.ok(await page.locator(".queue div").evaluate(level => parseFloat(level.style.width) > 50));

  // The lesson scrapes at 12s past each quarter of a minute, and syncs 7s later.
  const held = async (name, at) => {
    await scrubTo(page, at);
    const [, value, age] = /(\d+)% (\S+) old/.exec(await words(page.locator(".station", { hasText: name })));
    return { value, taken: at - seconds(age) };
  };
  const sample = await held("kubelet", 146);
  assert.notDeepEqual(await held("metrics-server", 146), sample);
  assert.deepEqual(await held("metrics-server", 147), sample);
  assert.notDeepEqual(await held("HPA sees", 153), sample);
  assert.deepEqual(await held("HPA sees", 154), sample);
});

test("it plays by itself unless motion is unwanted, and pauses", async t => {
  for (const [reducedMotion, state] of [
    ["no-preference", "Pause"],
    ["reduce", "Play"],
  ]) {
    const page = await openLesson(t, "lag.html", { reducedMotion });
    await page.getByRole("button", { name: "Just show me" }).click();
    await settled(page);
    await page.waitForSelector(`.play:text('${state}')`);
    if (state === "Play") {
      await page.getByRole("button", { name: "Play" }).click();
    }
    const began = await words(page.locator(".clock"));
    await page.waitForFunction(text => document.querySelector(".clock").textContent !== text, began);
    await page.getByRole("button", { name: "Pause" }).click();
    await page.waitForURL(new RegExp(`t=${seconds(await words(page.locator(".clock")))}&`));
  }
});

test("the band follows the tolerance", async t => {
  const page = await openLesson(t, "tolerance.html#step=2");
  assert.match(await words(chart(page, "CPU utilization")), /target 70% tolerance 63% to 73.5%/);
  await move(page, "Tolerance down", "Home");
  assert.match(await words(chart(page, "CPU utilization")), /tolerance 68.6% to 73.5%/);
});

test("a Pending pod waits for its node to boot", async t => {
  const page = await openLesson(t, "nodes.html#step=1&t=260");
  assert.equal(await page.locator(".home.none .pod.pending").count(), 1);
  assert.equal(await page.locator(".home.booting").count(), 1);
  assert.equal(await page.locator(".home.ready .pod.ready").count(), 3);
  await scrubTo(page, 260 + 120);
  assert.equal(await page.locator(".home.ready .pod.ready").count(), 4);
});

test("in a day, a click near a step explains the sync that made it", async t => {
  const page = await openLesson(t, "vpa.html#step=1&t=86400");
  assert.match(await words(page.locator(".pods")), /587m/);
  await page.getByRole("button", { name: "Previous scale event" }).click();
  const [stepAt, explained] = [seconds(await words(page.locator(".clock"))), await words(page.locator(".arithmetic"))];
  assert.match(explained, /result .*\d to \d/);
  await scrubTo(page, 0);
  const plot = await chart(page, "Replicas").locator(".future").boundingBox();
  const xOf = at => plot.x + (plot.width * at) / 86400;
  await page.mouse.click(xOf(stepAt) + 4, plot.y + 20);
  assert.equal(await words(page.locator(".arithmetic")), explained);

  await page.mouse.move(xOf(8 * 3600), plot.y + 20);
  await page.mouse.down();
  await page.mouse.move(xOf(14 * 3600), plot.y + 20, { steps: 3 });
  await page.mouse.up();
  const span = () =>
    page.getByRole("slider", { name: "Time in the run" }).evaluate(({ min, max }) => (max - min) / 3600);
  assert.ok(Math.abs((await span()) - 6) < 0.3);
  await page.getByRole("button", { name: "Zoom in" }).click();
  assert.ok(Math.abs((await span()) - 3) < 0.15);
});

test("every step of every lesson draws on a phone, and its controls change the outcome", async t => {
  const page = await open(t, browser, fileUrl(site, "index.html"), { viewport: PHONE });
  await assertUsable(page);
  const files = await page.locator("li a").evaluateAll(links => links.map(link => link.getAttribute("href")));
  assert.equal(files.length, readdirSync(join(ROOT, "sim/learn/lessons")).length);
  for (const file of files) {
    assert.ok(statSync(join(site, file)).size < 2e6, file);
    await page.goto(fileUrl(site, file) + "#step=1");
    const steps = await page.locator(".step").count();
    for (let step = 1; step <= steps; step++) {
      await page.evaluate(hash => (location.hash = hash), `step=${step}`);
      await page.waitForSelector(`#pager :text('Step ${step} of')`);
      await settled(page);
      assert.ok((await page.locator(".chart canvas").count()) > 0, file);
      await assertNothingClipped(page);
      const outcomes = await page.evaluate(async () => {
        const { pageData, unpack } = await import("hpasim/page.js");
        const { runs } = pageData().steps[new URLSearchParams(location.hash.slice(1)).get("step") - 1];
        return Promise.all(runs.map(async run => (await unpack(run)).outcome));
      });
      assert.ok(new Set(outcomes).size > 1, `${file}, step ${step}: always "${outcomes[0]}"`);
    }
  }
});

test("a teacher's lesson is served, keeps its text as text, and comes back once it is mended", async t => {
  const folder = scratch(t),
    path = join(folder, "mine.lua");
  copyFileSync(join(ROOT, "test/compatibility/0.1/lesson.lua"), path);
  const good = readFileSync(path, "utf8")
    .replace("It costs", "</script><b>It</b> costs")
    .replace(
      "steps = {",
      `terms = { costs = "<i>money</i>" },
      controls = { { label = "<u>Most</u>", path = "hpa.maxReplicas", values = { 3, 20 }, start = 20 } },
      outcome = "</script>{run.replicas.max} pods", steps = {`,
    );
  writeFileSync(path, good);
  const page = await openLesson(t, "#step=2", {}, await serve(t, folder, "mine.lua"));
  await page.getByRole("button", { name: "costs" }).click();
  assert.match(await words(page.locator(".step:visible")), /<\/script><b>It<\/b> costs \(<i>money<\/i>\)/);
  await move(page, "<u>Most</u>", "Home");
  assert.equal(await words(page.locator("#outcome")), "</script>3 pods");

  writeFileSync(path, "error('half done')");
  await page.reload();
  assert.match(await words(page.locator("main")), /half done/);
  writeFileSync(path, good);
  await page.waitForSelector("#outcome:text('3 pods')");

  await page.getByRole("link", { name: "All settings, in the playground" }).click();
  await page.waitForSelector("#results :text('No command repeats this run')");
  assert.equal(await page.getByRole("spinbutton", { name: "Target" }).inputValue(), "40");
  assert.equal(await page.getByRole("spinbutton", { name: "Maximum" }).inputValue(), "3");
});
