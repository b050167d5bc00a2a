// Labels on the map, as on a road atlas: the prominent first, each beside its own mark and clear of the others.
/* exported Labels */
"use strict";

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

class Labels {
  /** The side of the squares by which the screen is taken up, and the height of a line. */
  static #CELL = 3;
  static #LINE = 14;
  /** @type {(Box & { claim: Claim, lines: string[] })[]} */
  placed = [];
  /** What covers each square: marks, and labels with their margins. */
  #marks;
  #texts;

  /**
   * @param {CanvasRenderingContext2D} pen With the font set.
   * @param {{ width: number, height: number }} screen
   */
  constructor(pen, screen) {
    this.pen = pen;
    this.columns = Math.ceil(screen.width / Labels.#CELL);
    this.rows = Math.ceil(screen.height / Labels.#CELL);
    this.#marks = new Uint8Array(this.columns * this.rows);
    this.#texts = new Uint8Array(this.columns * this.rows);
  }

  /**
   * Keeps labels off a mark.
   * @param {Claim} claim
   * @param {number} radius
   */
  avoid({ x, y }, radius) {
    this.#cover(this.#marks, { left: x, top: y, right: x, bottom: y }, radius - 2);
  }

  /**
   * Keeps every label off a mark that is drawn over labels, where it would seem to give their standing.
   * @param {Claim} claim
   * @param {number} radius
   */
  reserve({ x, y }, radius) {
    this.#cover(this.#texts, { left: x, top: y, right: x, bottom: y }, radius);
  }

  /**
   * Labels a claim if there is room, or wherever it must.
   * @param {Claim} claim
   * @param {number} radius
   * @param {number} margin How far later labels keep from this one.
   * @param {boolean} must Whether it may cover other marks.
   */
  add(claim, radius, margin, must) {
    const { x, y, scale } = claim;
    if (!this.#isClear(this.#texts, { left: x, top: y, right: x, bottom: y }) && !must) return;
    const lines = Labels.wrap(
      claim.title,
      Math.max(scale > 0.5 ? 16 : 24, Math.floor(scale * 18)),
      scale > 0.5 ? 2 : 1,
    );
    const width = Math.max(...lines.map((line) => this.pen.measureText(line).width));
    const height = lines.length * Labels.#LINE - 2;
    const boxes = [
      [x - width / 2, y + radius + 2],
      [x + radius + 4, y - height / 2],
      [x - radius - 4 - width, y - height / 2],
      ...(must ? [[x - width / 2, y - radius - 3 - height]] : []),
    ].map(([left, top]) => ({ left, top, right: left + width, bottom: top + height }));
    const free = boxes.filter((box) => this.#isClear(this.#texts, box));
    const box = free.find((each) => this.#isClear(this.#marks, each)) ?? (must ? free[0] : undefined);
    if (!box) return;
    this.#cover(this.#texts, box, margin);
    this.placed.push({ ...box, claim, lines });
  }

  /**
   * @param {Uint8Array} grid
   * @param {Box} box
   * @param {number} margin
   */
  #cover(grid, box, margin) {
    const [left, right] = [box.left - margin, box.right + margin].map((x) => Labels.#cell(x, this.columns));
    const [top, bottom] = [box.top - margin, box.bottom + margin].map((y) => Labels.#cell(y, this.rows));
    for (let row = top; row <= bottom; row++)
      grid.fill(1, row * this.columns + left, row * this.columns + right + 1);
  }

  /**
   * Whether a box is on the screen, and nothing covers it.
   * @param {Uint8Array} grid
   * @param {Box} box
   */
  #isClear(grid, box) {
    const [left, top, right, bottom] = [box.left, box.top, box.right, box.bottom].map((at) =>
      Math.floor(at / Labels.#CELL),
    );
    if (left < 0 || top < 0 || right >= this.columns || bottom >= this.rows) return false;
    for (let row = top; row <= bottom; row++) {
      if (grid.subarray(row * this.columns + left, row * this.columns + right + 1).includes(1)) return false;
    }
    return true;
  }

  /**
   * @param {number} distance
   * @param {number} cells
   */
  static #cell(distance, cells) {
    return Math.max(0, Math.min(cells - 1, Math.floor(distance / Labels.#CELL)));
  }

  /**
   * Writes centred lines with a halo of the stroke's colour.
   * @param {CanvasRenderingContext2D} pen
   * @param {string[]} lines
   * @param {number} x
   * @param {number} top
   */
  static write(pen, lines, x, top) {
    lines.forEach((line, at) => pen.strokeText(line, x, top + Labels.#LINE * at));
    lines.forEach((line, at) => pen.fillText(line, x, top + Labels.#LINE * at));
  }

  /**
   * Breaks a title after spaces and hyphens, and ends it with an ellipsis if it needs more lines.
   * @param {string} title
   * @param {number} letters
   * @param {number} most
   */
  static wrap(title, letters, most) {
    const lines = [];
    let rest = [...title];
    while (rest.length > letters + 2 && lines.length < most - 1) {
      const end =
        rest.slice(0, letters + 1).findLastIndex((letter) => " -_.".includes(letter)) + 1 || letters;
      lines.push(rest.slice(0, end).join("").trim());
      rest = rest.slice(end);
    }
    if (rest.length <= letters + 2) return [...lines, rest.join("")];
    // A number goes whole or not at all: "2/1…" is not "2/19".
    const cut = rest.slice(0, letters).join("");
    const kept = /[\p{N}./,]/u.test(rest[letters]) ? cut.replace(/\p{N}[\p{N}./,]*$/u, "") : cut;
    return [...lines, `${(kept || cut).trim()}…`];
  }
}
