// The main path in Firefox, which chromedp cannot drive. path_test.go starts it.

import { launch } from "puppeteer-core";

const [executablePath, url, reviewRule, feedback] = process.argv.slice(2);
const browser = await launch({ browser: "firefox", executablePath, timeout: 120_000, defaultViewport: { width: 1440, height: 880 } });
const page = await browser.newPage();
page.setDefaultTimeout(60_000);

/** @param {unknown} problem */
function fail(problem) {
  console.error(problem);
  process.exitCode = 1;
}

/** @param {string} selector @param {string} text */
const see = (selector, text) =>
  page.locator(`${selector}::-p-text(${JSON.stringify(text)})`).wait();

/** @param {import("puppeteer-core").KeyInput} key */
async function pressWithControl(key) {
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

page.on("pageerror", fail);
try {
  await page.goto(url);
  await see("#problem-count", "No problems");
  await page.$eval("textarea#source", (source, rule) => {
    source.focus();
    source.setSelectionRange(source.value.indexOf("rules:\n"), source.value.indexOf("rules:\n") + "rules:\n".length);
    document.execCommand("insertText", false, rule);
  }, reviewRule);
  await pressWithControl("s");
  await page.locator("textarea[aria-label=feedback]").fill(feedback);
  await pressWithControl("Enter");
  await see(".outcome ", "Held for review");

  await Promise.all([page.waitForNavigation(), page.click("#nav a[href$='#review']")]);
  await see("mark", "Lovely app");
  await page.keyboard.press("c");
  await page.select("select[aria-label=kind]", '"complaint"');
  await pressWithControl("Enter");
  await see(".news", "corrected");

  await page.click("#nav a[href$='#evaluate']");
  await page.locator("#reviewed").click();
  await page.click("form .primary");
  await see(".standing ", "Answers from Review: 1.");
  await see("[aria-label=Mistakes] ", "complaint");

  await page.click("#nav a[href$='#activity']");
  await see(".readout", "held");
  await page.click("#nav a[href$='#revisions']");
  await page.locator("summary::-p-text(What changed)").click();
  await see("ins", "check-praise");
} catch (error) {
  fail(error);
  fail(await page.evaluate(() => document.body.textContent));
} finally {
  await browser.close();
}
