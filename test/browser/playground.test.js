// The playground on a user's own files. What it shows is held to what the command line gives.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  DESKTOP,
  PHONE,
  ROOT,
  assertInView,
  assertUsable,
  chart,
  hpasim,
  launch,
  open,
  scratch,
  scrubTo,
  serve,
  settled,
  words,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

// 300 requests a second of 10ms are three cores: nine pods of 500m at 70%, which the maximum of 4 does not allow.
const MANIFESTS = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: web, image: web, resources: { requests: { cpu: 500m }, limits: { cpu: 600m } } }] }
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec: { scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }, maxReplicas: 4, targetCPUUtilizationPercentage: 70 }
`;
const scenario = duration => `return { manifests = "app.yaml", duration = "${duration}", expect = { failed = "1%" },
  apps = { web = { load = curve.ramp { from = 50, to = 300, at = "1m", over = "4m" }, cpu_per_request = "10ms", timeout = "5s" } } }`;

async function openOwn(t, options) {
  const folder = scratch(t);
  const save = (name, text) => writeFileSync(join(folder, name), text);
  save("app.yaml", MANIFESTS);
  save("scenario.lua", scenario("8m"));
  const page = await open(t, browser, await serve(t, folder, "scenario.lua"), options);
  await settled(page);
  return { page, folder, save };
}

const field = (page, name) => page.getByRole("spinbutton", { name: new RegExp(`^${name},`) });

async function enter(page, name, value) {
  await field(page, name).fill(String(value));
  await field(page, name).press("Enter");
  await settled(page);
}

async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).first().click();
  await settled(page);
}

async function comeBack(page) {
  const answered = page.waitForResponse(/run$/);
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await answered;
}

for (const [size, viewport, colorScheme] of [
  ["desktop", DESKTOP, "light"],
  ["phone", PHONE, "dark"],
]) {
  test(`a fix applies with one click, and Back undoes it, on a ${size}`, async t => {
    const { page } = await openOwn(t, { viewport, colorScheme });
    assert.match(await words(page.locator("#summary")), /Now FAIL.*missed failed: .*limit 1%/);
    await page.waitForSelector("#findings :text('at-max-replicas')");
    await assertUsable(page);
    await press(page, "Apply this fix");
    assert.match(await words(page.locator("#summary")), /Now PASS/);
    const raised = await field(page, "Maximum").inputValue();
    assert.ok(raised > 4);

    await page.evaluate(() => scrollTo(0, 0));
    await page.getByRole("slider", { name: "Minimum" }).press("ArrowRight");
    await settled(page);
    await assertInView(page, "#stats", ".control:has(:focus)");
    await page.reload();
    await settled(page);
    assert.deepEqual(
      [await field(page, "Minimum").inputValue(), await field(page, "Maximum").inputValue()],
      ["2", raised],
    );
    await page.goBack();
    await settled(page);
    await page.goBack();
    await page.waitForSelector("#stats :text('FAIL')");
    await settled(page);
    assert.equal(await field(page, "Maximum").inputValue(), "4");
  });
}

test("the copied YAML and command give the run that is shown", async t => {
  const { page, folder, save } = await openOwn(t, { permissions: ["clipboard-read", "clipboard-write"] });
  await enter(page, "Maximum", 12);
  await enter(page, "Tolerance up", 0.02); // which autoscaling/v1 cannot hold
  await enter(page, "CPU request", 400);
  await page.getByLabel("Any setting").fill("deployment.minReadySeconds=3");
  await press(page, "Set");
  assert.equal(await page.getByRole("textbox", { name: "deployment.minReadySeconds" }).inputValue(), "3");
  const copied = async name => {
    await press(page, `Copy the ${name}`);
    return page.evaluate(() => navigator.clipboard.readText());
  };
  save("new.yaml", await copied("YAML"));
  const repeated = JSON.parse(hpasim(folder, ...(await copied("command")).split(" ").slice(1), "--json"));
  const compared = JSON.parse(
    hpasim(folder, "compare", "scenario.lua", "--policy", "new=new.yaml", "--seeds", "1", "--json"),
  );
  assert.equal(compared.candidates[1].cost, repeated.cost);
  assert.equal(await words(page.locator("#stats td").nth(4)), String(repeated.workloads.web.replicas.max));

  await scrubTo(page, 300);
  await press(page, "Show kubectl's view of this moment");
  await page.waitForSelector("#kubectl:text('kubectl get hpa web')");
});

test("after an edit the controls show what ran, the pin stays, and a broken file is got over", async t => {
  const { page, save } = await openOwn(t);
  await enter(page, "Maximum", 3);
  await press(page, "Pin this run");
  await press(page, "Reset");
  assert.match(await words(page.locator("#pinned")), /hpa.maxReplicas=3.*8m simulated/);

  save("app.yaml", MANIFESTS.replace("Percentage: 70", "Percentage: 40"));
  save("scenario.lua", scenario("3h")); // which is sampled every 2s
  await comeBack(page);
  await page.waitForSelector("#verdict :text('3h simulated')");
  assert.equal(await field(page, "Target").inputValue(), "40");
  await scrubTo(page, 470);
  assert.match(await words(chart(page, "Replicas")), /ready 4 .*ready, pinned 3/);
  await scrubTo(page, 490);
  assert.match(await words(chart(page, "Replicas")), /ready, pinned –/);

  save("scenario.lua", scenario("8m"));
  save("app.yaml", "kind: [");
  await page.reload();
  await page.waitForSelector("#problem:text('app.yaml')");
  await assertUsable(page);
  save("app.yaml", MANIFESTS);
  await page.waitForSelector("#problem", { state: "hidden" });
  assert.equal(await field(page, "Target").inputValue(), "70");
});

test("a setting that is refused says why, and can be taken back", async t => {
  const { page } = await openOwn(t);
  await enter(page, "Minimum", 9);
  assert.match(await words(page.locator("#problem")), /maxReplicas/);
  await page.reload();
  await settled(page);
  await press(page, "Reset hpa.minReplicas");
  assert.equal(await field(page, "Minimum").inputValue(), "1");
});

test("dropped manifests and a trace are run, and outlast a reload", async t => {
  const page = await open(t, browser, (await serve(t, ROOT)) + "playground.html");
  await settled(page);
  const files = [
    ["<b>app.yaml", MANIFESTS],
    ["load.csv", "t,rps\n0,20\n120,20\n240,20\n"],
  ];
  await page.evaluate(given => {
    const dataTransfer = new DataTransfer();
    given.forEach(([name, text]) => dataTransfer.items.add(new File([text], name)));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, files);
  await page.waitForSelector("#command:text('load.csv')");
  await page.reload();
  await settled(page);
  assert.match(await words(page.locator("#command")), /hpasim run '<b>app.yaml' --load load.csv/);

  // As Windows PowerShell saves it.
  const buffer = Buffer.from(`\ufeff${MANIFESTS.replaceAll("web", "wide").replaceAll("\n", "\r\n")}`, "utf16le");
  await page.locator("#files").setInputFiles({ name: "export.txt", mimeType: "text/plain", buffer });
  await page.waitForSelector(".stage h2:text('wide')");
  await page.locator("#files").setInputFiles({
    name: "a.lua",
    mimeType: "text/plain",
    buffer: readFileSync(join(ROOT, "scenarios/surge/scenario.lua")),
  });
  await page.waitForSelector("#problem:text('a scenario can read other files')");
});

test("the call graph leads to each workload, and a switch loses nothing", async t => {
  const address = await serve(t, ROOT, "scenarios/storefront/scenario.lua", "--duration", "2m");
  const page = await open(t, browser, address);
  await settled(page);
  await enter(page, "Minimum", 5);
  await press(page, "Pin this run");
  await page.locator("button.service", { hasText: /^catalog/ }).click();
  await page.waitForSelector(".stage h2:text('catalog')");
  await enter(page, "Load of web", 1.5);
  assert.match(await words(page.locator("#pinned")), /Pinned: web:hpa.minReplicas=5 /);
  await page.getByLabel("Workload").selectOption("web");
  await page.waitForSelector(".stage h2:text('web')");
  assert.deepEqual([await field(page, "Minimum").inputValue(), await field(page, "Load").inputValue()], ["5", "1.5"]);
  await page.waitForSelector("#findings:not([inert])");
  await assertUsable(page);
});
