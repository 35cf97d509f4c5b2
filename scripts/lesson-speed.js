// Measures the lessons' pages: their size, and the time from a control's move until the frame with its run is drawn.
//   HPASIM=build/hpasim node scripts/lesson-speed.js
// Each control goes once through all its values, so that nothing has been unpacked before. It needs a quiet machine.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileUrl, hpasim, launch, open, scratch, settled } from "../test/browser/support.js";

const cleanUps = [];
const scope = { after: work => cleanUps.unshift(work) };

/** Runs in the page. */
async function timeMoves() {
  const nextFrame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  const times = [];
  for (const input of document.querySelectorAll("#controls input")) {
    const start = input.valueAsNumber;
    for (let choice = 0; choice <= input.max; choice++) {
      if (choice === start) {
        continue;
      }
      await nextFrame();
      const began = performance.now();
      input.valueAsNumber = choice;
      input.dispatchEvent(new Event("input"));
      await new Promise(done =>
        new MutationObserver(done).observe(document.querySelector("main"), { attributeFilter: ["aria-busy"] }),
      );
      await nextFrame();
      times.push(performance.now() - began);
    }
  }
  return times;
}

const browser = await launch();
const site = scratch(scope);
hpasim(site, "learn", "--export", ".");
const median = times => times.toSorted((a, b) => a - b)[times.length >> 1];
const all = [];
const page = await open(scope, browser, fileUrl(site, "index.html"));
await page.waitForTimeout(3000); // the browser is still starting
for (const file of readdirSync(site).filter(name => name !== "index.html")) {
  const times = [];
  await page.goto(fileUrl(site, file));
  for (let step = 1; step <= (await page.locator(".step").count()); step++) {
    await page.goto(`${fileUrl(site, file)}#step=${step}`);
    await page.waitForSelector(`#pager :text('Step ${step} of')`);
    await settled(page);
    times.push(...(await page.evaluate(timeMoves)));
  }
  all.push(...times);
  const size = `${Math.round(statSync(join(site, file)).size / 1000)} kB`;
  console.log(`${file}: ${size}, median ${Math.round(median(times))} ms, slowest ${Math.round(Math.max(...times))} ms`);
}
console.log(
  `All ${all.length} moves: median ${Math.round(median(all))} ms, slowest ${Math.round(Math.max(...all))} ms`,
);
for (const cleanUp of cleanUps) {
  await cleanUp();
}
await browser.close();
