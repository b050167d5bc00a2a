// What a reader does, on the ledger of tests/browser.rs.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import axe from "axe-core";
import { DISK, settles, site, testBothWays, visit } from "./harness.mjs";

const texts = (page, selector) => page.locator(selector).allTextContents();
const PHONE = { width: 360, height: 700 };

testBothWays(
  "a claim is read without JavaScript, on a phone",
  async (page) => {
    await page.goto("index.html");
    await page.getByRole("link", { name: "Sums" }).first().click();
    await page.getByRole("link", { name: "The main theorem" }).first().click();
    const statement = page.locator("#statement");
    assert.match(await statement.textContent(), /conditional.*Riemann/s);
    assert.match(await statement.locator("math").allTextContents().then(String), /ℝ/);
    const [above, below] = await Promise.all(
      (await statement.locator("mfrac > *").all()).map((part) => part.boundingBox()),
    );
    assert.ok(above.y + above.height <= below.y, "a fraction is laid out");
    assert.ok((await statement.locator(".display math").boundingBox()).width > PHONE.width);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  },
  { javaScriptEnabled: false, viewport: PHONE },
);

testBothWays("a link previews a statement with its qualifications", async (page) => {
  await page.goto("sums/gap.html");
  const link = page.locator('main a.claim[href="main.html"]:not(svg a)').first();
  const preview = page.locator("#preview");
  await link.hover();
  const shown = await preview.textContent();
  for (const part of [/conditional/, /Riemann/, /7/, /ℝ/]) assert.match(shown, part);
  await page.keyboard.press("Escape");
  await preview.waitFor({ state: "detached" });
  await link.focus();
  assert.equal(await preview.textContent(), shown);
  assert.equal(await link.getAttribute("aria-describedby"), "preview");
});

testBothWays("search ranks, filters and is worked by keyboard", async (page) => {
  const hits = () => texts(page, "#hits a");
  await page.goto("sums/main.html");
  await page.keyboard.press("/");
  await page.keyboard.type("ERDOS");
  await page.keyboard.press("Enter");
  await settles(hits, ["Erdős’s bound", "A guess"]);
  assert.deepEqual(await texts(page, "#hits .standing"), ["established", "refuted"]);

  await page.selectOption("#standing", "refuted");
  await settles(hits, ["A guess"]);
  await page.reload();
  await settles(hits, ["A guess"]);
  await page.selectOption("#standing", "");
  await page.fill("#query", "telesc");
  await settles(hits, ["bound-proof"]);
  await page.selectOption("#kind", "claim");
  await settles(hits, []);

  await page.fill("#query", "erdos");
  await settles(hits, ["Erdős’s bound", "A guess"]);
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL("**/sums/guess.html");
});

test("a query is folded as the index is, and finds a word in any shard", () =>
  visit(DISK, {}, async (page) => {
    assert.ok(readdirSync(`${site}/@/search`).includes("terms-0-1.js"));
    await page.goto("@/search.html");
    for (const [query, expected] of [
      ["Łoś Gauß Øre ΛΌΓΟΣ 群", ["Words"]],
      ["los gauss ore λογος", ["Words"]],
      ["erdos gauss", []],
      ["w0000", ["Words"]],
      ["constructor", []],
      ["w1500 w2999", ["Words"]],
    ]) {
      await page.fill("#query", query);
      await page.waitForURL((url) => url.searchParams.get("q") === query);
      assert.deepEqual(await texts(page, "#hits a"), expected, query);
    }
  }));

testBothWays("the map is moved, searched and filtered", async (page) => {
  const picture = async () => {
    await page.evaluate(
      () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
    );
    return page.locator("#nodes").evaluate((canvas) => canvas.toDataURL());
  };
  const count = () => page.textContent("#count");
  await page.goto("sums/@map.html");
  assert.equal(await count(), "6 claims");

  await page.fill("#find", "erdos");
  await page.keyboard.press("Enter");
  await page.click("#close");
  // The claim that was found is in the middle.
  await picture();
  await page.click("#nodes");
  assert.equal(await page.textContent("#chosen-title"), "Erdős’s bound");

  await page.getByRole("button", { name: "The main theorem" }).click();
  await page.locator("#chosen-statement", { hasText: "Riemann" }).waitFor();
  await page.check("#only");
  assert.match(await count(), /^3 of 6 claims/);
  await page.waitForURL(/only=|#sums/);
  await page.reload();
  assert.match(await count(), /^3 of 6 claims/);
  await page.getByLabel(/^open/).uncheck();
  assert.match(await count(), /^2 of 6 claims/);

  const drag = async () => {
    await page.mouse.move(700, 300);
    await page.mouse.down();
    await page.mouse.move(760, 330);
    await page.mouse.up();
  };
  const seen = [await picture()];
  for (const move of [
    drag,
    () => page.click("#zoom-out"),
    () => page.press("#nodes", "ArrowUp"),
    () => page.click("#solid"),
    drag,
  ]) {
    await move();
    seen.push(await picture());
  }
  assert.equal(new Set(seen).size, seen.length, "each move changes the picture");
});

test("markup in a record stays text in search, previews and the map", () =>
  visit(DISK, {}, async (page) => {
    const title = '</script><img src=x onerror="alert(1)">';
    await page.goto("@/search.html?q=onerror");
    await settles(() => texts(page, "#hits a"), [title]);
    await page.hover("#hits a");
    assert.match(await page.textContent("#preview"), /<script>alert\(2\)<\/script>/);
    await page.goto("sums/@map.html#sums/markup");
    assert.equal(await page.textContent("#chosen-title"), title);
    await page.locator("#chosen-statement", { hasText: "alert(2)" }).waitFor();
    assert.equal(await page.locator('main img, main script, [href^="javascript"]').count(), 0);
  }));

/** One page of each kind. The second mission, and most records, add none. */
function kindsOfPage() {
  const pages = readdirSync(site, { recursive: true }).filter((path) => path.endsWith(".html"));
  const repeats = /^other\/|\/(bound|guess-|words|markup)|\/(?!gap)[^/@]+@[0-9a-f]{12}\.html/;
  return pages.filter((path) => !repeats.test(path));
}

test("axe-core finds no violation, light and wide or dark and narrow", () =>
  visit(DISK, {}, async (page) => {
    const violations = [];
    for (const path of [...kindsOfPage(), "@/search.html?q=erdos", "sums/@map.html#sums/main"]) {
      await page.goto("about:blank");
      await page.goto(path);
      await page.evaluate(axe.source);
      await page.evaluate(() => document.querySelectorAll("details").forEach((fold) => (fold.open = true)));
      if (/[?#]/.test(path)) await page.locator("#hits li, #chosen-statement math").first().waitFor();
      for (const [colorScheme, viewport] of [
        ["light", { width: 1280, height: 720 }],
        ["dark", PHONE],
      ]) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize(viewport);
        const results = await page.evaluate(() =>
          window.axe.run({ resultTypes: ["violations"], preload: false }),
        );
        violations.push(
          ...results.violations.map(({ id, nodes }) => `${path} (${colorScheme}) ${id}: ${nodes[0].html}`),
        );
      }
    }
    assert.deepEqual(violations, []);
  }));
