// Takes the README's picture of a lesson; scripts/manual-plots runs it.
import { join } from "node:path";
import { ROOT, fileUrl, hpasim, launch, settled } from "../test/browser/support.js";

const [site] = process.argv.slice(2);
hpasim(site, "learn", "lag", "--export", ".");
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1400, height: 690 } });
await page.goto(`${fileUrl(site, "lag.html")}#step=1&t=166`);
await settled(page);
await page.evaluate(() => scrollTo(0, document.querySelector(".step").offsetTop - 16));
await page.screenshot({ path: join(ROOT, "results/reference/lesson.png") });
await browser.close();
