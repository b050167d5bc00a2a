// How formulas are drawn, on the ledger of `maths` in tests/browser.rs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DISK, visit } from "./harness.mjs";

const PHONE = { width: 390, height: 2400 };
const DESKTOP = { width: 1280, height: 2400 };
/** A4 without its margins. */
const PAPER = { width: 627, height: 956 };

/** For each element, the shares of its columns and rows of screen pixels that differ from the page's colour. */
async function inked(page, selector, margin = 0) {
  await page.evaluate(() => document.fonts.ready);
  const screenshot = [...(await page.screenshot())];
  return page.evaluate(
    async ([bytes, wanted, beyond]) => {
      const picture = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      canvas.drawImage(picture, 0, 0);
      return [...document.querySelectorAll(wanted)].map((element) => {
        const box = element.getBoundingClientRect();
        const { data, width, height } = canvas.getImageData(
          box.x,
          box.y - beyond,
          box.width,
          box.height + 2 * beyond,
        );
        const columns = new Set();
        const rows = new Set();
        for (let pixel = 0; pixel < width * height; pixel++) {
          if (data[4 * pixel] > 215) continue;
          columns.add(pixel % width);
          rows.add(Math.floor(pixel / width));
        }
        return {
          across: columns.size / width,
          down: rows.size / height,
          markup: element.outerHTML.slice(-120),
        };
      });
    },
    [screenshot, selector, margin],
  );
}

for (const viewport of [DESKTOP, PHONE]) {
  // Each sign is over or beside a phantom, so all the ink is the sign's.
  test(`a sign stretches over all that it belongs to, at ${viewport.width} px`, () =>
    visit(DISK, { viewport }, async (page) => {
      await page.goto("m/across.html");
      const signs = await inked(page, "#statement :is(math, math > mrow) > :is(mover, munder)", 2);
      assert.equal(signs.length, 37);
      for (const { across, markup } of signs) assert.ok(across > 0.9, `${across} of ${markup}`);

      await page.goto("m/down.html");
      const fences = await inked(page, "#statement math > :is(mrow, msqrt)");
      assert.equal(fences.length, 7);
      for (const { down, markup } of fences) assert.ok(down > 0.9, `${down} of ${markup}`);
    }));
}

test("no formula or table is cut on paper", () =>
  visit(DISK, { viewport: PAPER }, async (page) => {
    await page.emulateMedia({ media: "print" });
    for (const path of ["m/wide.html", "m/series.html"]) {
      await page.goto(path);
      await page.evaluate(() => document.fonts.ready);
      const edges = await page
        .locator("#statement :is(math, math *, table)")
        .evaluateAll((elements) => elements.map((element) => element.getBoundingClientRect().right));
      assert.ok(edges.length > 100 && Math.max(...edges) <= PAPER.width, `${Math.max(...edges)}`);
    }
  }));

test("on a phone, what is too wide scrolls by itself, with a shadow where it goes on", () =>
  visit(DISK, { viewport: PHONE }, async (page) => {
    await page.goto("m/wide.html");
    const hidden = (selector) =>
      page.locator(selector).evaluateAll((boxes) => boxes.map((box) => box.scrollWidth > box.clientWidth));
    assert.deepEqual(await hidden("#statement .text"), [false]);
    const scrolling = "#statement :is(.display, .wide, .table):not(.table *)";
    assert.deepEqual(await hidden(scrolling), [true, true, true, true, true]);

    await page.locator(scrolling).evaluateAll((boxes) => {
      for (const box of boxes) box.firstElementChild.style.visibility = "hidden";
    });
    const shaded = async () => (await inked(page, scrolling)).map(({ across }) => across > 0);
    assert.deepEqual(await shaded(), [true, true, true, true, true]);
    await page.setViewportSize(DESKTOP);
    assert.equal((await shaded()).at(-1), false, "the last one now fits");
  }));

test("a preview is as wide as its formula, where the window has room", () =>
  visit(DISK, { viewport: DESKTOP }, async (page) => {
    await page.goto("m/user.html");
    await page.locator('#statement a[href="long.html"]').hover();
    const display = page.locator("#preview .display");
    assert.ok((await display.boundingBox()).width > 700);
    assert.ok(await display.evaluate((box) => box.scrollWidth <= box.clientWidth));
  }));

test("a diagram's arrow ends beside its nodes, whose widths were only estimated", () =>
  visit(DISK, { viewport: DESKTOP }, async (page) => {
    await page.goto("m/diagram.html");
    await page.evaluate(() => document.fonts.ready);
    const nodes = await page.locator("#statement .diagram > mpadded > mrow").all();
    const [from, to] = await Promise.all(nodes.map((node) => node.boundingBox()));
    const arrow = await page.locator("#statement .diagram path").boundingBox();
    for (const gap of [arrow.x - from.x - from.width, to.x - arrow.x - arrow.width]) {
      assert.ok(gap > 0 && gap < 14, `${gap}`);
    }
    assert.ok(from.y < arrow.y && arrow.y + arrow.height < from.y + from.height);
  }));
