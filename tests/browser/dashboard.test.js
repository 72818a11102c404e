// The dashboard, as a maintainer uses it in Chromium.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";

import { chromium } from "playwright-core";

import { executablePath, phone, seriousViolations } from "./screen.js";
import { Site } from "./site.js";

const history = "repo=example/kernels";

/** @param {import("playwright-core").Locator} line */
function isInView(line) {
  return line.evaluate((element) => element.getBoundingClientRect().bottom <= innerHeight);
}

describe("the dashboard", () => {
  /** @type {Site} */
  let site;
  /** @type {import("playwright-core").Browser} */
  let browser;
  /** @type {string[]} */
  const complaints = [];

  /**
   * @param {string} path
   * @param {import("playwright-core").BrowserContextOptions} [options]
   */
  async function open(path, options) {
    const page = await browser.newPage({ baseURL: site.url, ...options });
    page.setDefaultTimeout(120_000); // Only ends a hang.
    page.on("console", (message) => {
      if (message.type() === "error") complaints.push(`${page.url()}: ${message.text()}`);
    });
    page.on("pageerror", (error) => complaints.push(`${page.url()}: ${error}`));
    page.on("request", (request) => {
      if (!request.url().startsWith(site.url)) complaints.push(`loads ${request.url()}`);
    });
    await page.goto(path);
    return page;
  }

  before(async () => {
    site = new Site();
    await site.start();
    browser = await chromium.launch({ executablePath });
  });

  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    assert.deepEqual(complaints.splice(0), []);
  });

  after(async () => {
    await browser?.close();
    await site.stop();
  });

  for (const javaScriptEnabled of [true, false]) {
    it(`leads from the overview to the failing line, scripts ${javaScriptEnabled ? "on" : "off"}`, async () => {
      const page = await open("/", { javaScriptEnabled });
      await page.getByRole("link", { name: "release/1 on host" }).click();
      await page.waitForURL(/runs/);
      const verdict = page.locator(".verdicts > li");
      assert.match(await verdict.innerText(), /regression\s+Softmax\.OddWidth.*emulated/s);
      assert.ok((await verdict.locator(".sides > :first-child .failed").count()) > 0);
      assert.equal(await verdict.locator(".sides > :last-child .failed").count(), 0);

      await verdict.getByRole("link", { name: "Failing line" }).click();
      await page.waitForURL(/logs/);
      const line = page.locator("#failure");
      assert.equal(await line.innerText(), "Softmax.OddWidth: expected 587 but got <b>588</b>");
      const box = await line.boundingBox();
      assert.ok(box && box.y > 0 && box.y < 720, `the line is at ${box?.y}`);
    });
  }

  it("links to any line of a log", async () => {
    const page = await open("/");
    await page.getByRole("link", { name: "release/1 on host" }).click();
    await page.getByRole("link", { name: "Failing line" }).click();
    await page.getByRole("link", { name: "Start", exact: true }).click();
    await page.locator("#L7 a").click();
    await page.waitForURL(/line=7/);
    const shared = await open(page.url());
    assert.match(await shared.locator(":target").innerText(), /^7\s+before \d+$/);
    assert.match(shared.url(), /test=\d+/);

    await shared.getByLabel("Find in the whole log").fill("AFTER 2999");
    await shared.keyboard.press("Enter");
    await shared.locator(".matches a").click();
    await shared.waitForURL(/line=\d{4}/);
    assert.match(await shared.locator(":target").innerText(), /after 2999$/);
    assert.match(shared.url(), /test=\d+/);
  });

  it("filters a branch's grid, failing rows first, under a link that can be shared", async () => {
    const page = await open(`/branch?name=release/2.12&${history}`);
    const rows = ".grid tbody:last-child tr";
    assert.match(
      await page.locator(rows).first().innerText(),
      /attention.*rocm\s+Broke at.*regression/is,
    );

    await page.getByLabel("Platform").selectOption("rocm");
    await page.getByLabel("Verdict").selectOption("preexisting");
    await page.getByRole("button", { name: "Apply" }).click();
    await page.waitForURL(/verdict=preexisting/);
    const shared = await open(page.url());
    assert.deepEqual(await shared.locator(`${rows} th a`).allInnerTexts(), [
      "test_ops.TestKernels.test_softmax_float16[64]",
    ]);
    assert.equal(await shared.getByLabel("Platform").inputValue(), "rocm");
  });

  it("leaves a phone's grid room for the names of its tests", async () => {
    const page = await open(`/branch?name=release/2.12&${history}`, { viewport: phone });
    const name = await page.locator(".grid tbody:last-child th").first().boundingBox();
    assert.ok(name && name.width > 150, `the names have ${name?.width} pixels`);
  });

  it("moves through a phone's grid by keyboard, with its headings in view", async () => {
    const page = await open(`/branch?name=release/2.12&${history}`, { viewport: phone });
    await page.locator(".grid tbody:last-child th a").first().focus();
    const isShown = (/** @type {Element | null | undefined} */ element) => {
      const { left, right, top, bottom } = element?.getBoundingClientRect() ?? new DOMRect();
      const corners = [document.elementFromPoint(left + 3, top + 3)];
      corners.push(document.elementFromPoint(right - 3, bottom - 3));
      return corners.every((found) => element?.contains(found));
    };
    const frame = page.locator(".scroll:has(.grid)");
    /** @param {string[]} keys */
    async function press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
      const cell = page.locator(".grid :is(td, th):has(:focus)");
      const column = await cell.evaluate((it) => Reflect.get(it, "cellIndex"));
      const heading = page.locator(".grid thead th").nth(column);
      const name = page.locator("tr:has(:focus) > :first-child");
      for (const part of [page.locator(":focus"), heading, name]) {
        assert.ok(await part.evaluate(isShown), `after ${keys[0]}, ${part} is hidden`);
      }
      return frame.evaluate(({ scrollLeft, scrollTop }) => [scrollLeft > 0, scrollTop > 0]);
    }
    assert.deepEqual(await press(...Array(25).fill("ArrowDown")), [false, true]);
    assert.deepEqual(await press(...Array(25).fill("ArrowUp")), [false, false]);
    assert.deepEqual(await press("ArrowRight", "ArrowUp", "End"), [true, false]);
    await press("ArrowDown");
    await press("Shift+Tab", "Shift+Tab", "Shift+Tab");
  });

  it("shows the menus of the page that Back returns to", async () => {
    const page = await open(`/runs?${history}`);
    await page.getByLabel("Find").fill("run 5");
    await page.getByLabel("Platform").selectOption("rocm");
    await page.getByRole("button", { name: "Apply" }).click();
    await page.waitForURL(/platform=rocm/);
    await page.goBack();
    await page.waitForFunction(() => document.querySelector("main input:placeholder-shown"));
    assert.equal(await page.getByLabel("Platform").inputValue(), "");
  });

  it("keeps focus through a refresh, and says when it is paused or cut off", async () => {
    const context = await browser.newContext({ baseURL: site.url });
    await context.clock.install();
    const page = await context.newPage();
    await page.goto(`/runs?${history}`);
    const status = page.locator(".liveness");
    /** @param {() => Promise<boolean>} holds */
    async function passTimeUntil(holds) {
      while (!(await holds())) await page.clock.fastForward(10_000);
    }
    async function refresh() {
      await page.locator("h1").evaluate((heading) => heading.setAttribute("data-old", ""));
      await passTimeUntil(async () => (await page.locator("[data-old]").count()) === 0);
    }
    /** @param {RegExp} text */
    const told = (text) => passTimeUntil(async () => text.test((await status.textContent()) ?? ""));

    const links = page.getByRole("link", { name: "release/2.12" });
    for (const control of [links.nth(4), page.getByRole("button", { name: "Apply" })]) {
      await control.focus();
      await refresh();
      assert.ok(await control.evaluate((element) => element === document.activeElement));
    }

    await page.locator("h1").selectText();
    await told(/^Paused while text is selected/);
    await page.evaluate(() => getSelection()?.empty());
    await told(/^$/);

    await page.getByLabel("Find").fill("half a thought");
    await page.getByLabel("Find").blur();
    await told(/^Paused while you fill in a form/);
    await page.clock.fastForward(100_000);
    assert.equal(await page.getByLabel("Find").inputValue(), "half a thought");
    await page.getByLabel("Find").fill("");
    await page.getByLabel("Find").blur();

    await context.setOffline(true);
    await told(/^Cut off: the service does not answer\. This is how things stood at \d/);
    await context.setOffline(false);
    await told(/^$/);
  });

  it("keeps the end of a paste that is too long for the search box", async () => {
    const page = await open("/");
    await page.locator("#search").evaluate((field) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text", "кадр стека\n".repeat(900) + "an illegal memory access was");
      field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    });
    await page.locator("#search").press("Enter");
    await page.getByRole("link", { name: /an illegal memory access/ }).waitFor();
  });

  it("searches failures from the keyboard", async () => {
    const page = await open(`/runs?${history}`);
    await page.keyboard.press("/");
    await page.keyboard.type("memory illegal");
    await page.keyboard.press("Enter");
    await page.waitForURL(/search/);
    const signatures = page.locator("tbody a.mono");
    assert.equal(await signatures.count(), 1);
    await signatures.click();
    await page.waitForURL(/failures/);
    assert.match(await page.locator("h1").innerText(), /an illegal memory access/);
  });

  it("remembers the chosen theme", async () => {
    const page = await open("/", { colorScheme: "light" });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.getByRole("button", { name: /light and dark/ }).click();
    await page.reload();
    assert.notEqual(await background(), light);
  });

  /** @type {import("playwright-core").BrowserContextOptions[]} */
  const screens = [{ colorScheme: "light" }, { colorScheme: "dark", viewport: phone }];
  for (const screen of screens) {
    it(`is accessible and fits the screen: ${JSON.stringify(screen)}`, async () => {
      const page = await open("/", screen);
      const paths = [
        ...["/?", "/backports?", "/failures?", "/flaky?"].map((path) => path + history),
        `/branch?name=release/2.12&verdict=regression&${history}`,
        `/runs?conclusion=regression&${history}`,
        `/tests?q=topk&${history}`,
        `/search?q=softmax&${history}`,
        ...["/runs/92", "/logs/1", "/tests/1", "/failures/1", "/backports/36", "/runs?commit=x"],
      ];
      for (const path of paths) {
        await page.goto(path);
        assert.deepEqual(await seriousViolations(page), []);
        const spill = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
        assert.ok(spill <= 0, `${path} is ${spill} pixels too wide`);
      }
    });
  }

  it("follows a live run and its log to the end", async () => {
    const page = await open("/runs?repo=kernels");
    site.startGatedRun();
    const link = page.getByRole("link", { name: "Mend the softmax loop" });
    while ((await link.count()) === 0) await page.reload();
    await link.click();
    // The build comes first, and has a log to follow too.
    const suite = page.locator(".notice", { hasText: /softmax.*at head/ });
    const follow = suite.getByRole("link", { name: "Follow its log" });
    const log = await open((await follow.getAttribute("href"))?.split("?")[0] ?? "");
    let loads = 0;
    for (const watched of [page, log]) watched.on("load", () => ++loads);

    site.say("warming the caches");
    await log.getByText("warming the caches").first().waitFor();
    site.say("another line\n".repeat(100) + "still warming");
    await log.getByText("still warming").first().waitFor();
    assert.ok(await isInView(log.locator(".log li").last()));
    site.say("end");
    await log.getByText("after 3000").waitFor();
    assert.ok(await isInView(log.getByText("after 3000")));
    await page.locator(".heading .badge.passed").waitFor();
    assert.equal(await page.locator("main[data-live]").count(), 0);
    assert.equal(loads, 0);
  });
});
