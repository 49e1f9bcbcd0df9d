// Draws the timeline and its overview.

const MOST_LANES = 16;
const HEIGHTS = { top: 10, time: 170, gap: 18, quality: 48, lane: 23, axis: 20 };

// One canvas, sized for the screen, with time running across all but its gutter.
class Surface {
  constructor(canvas, from, span) {
    const ratio = devicePixelRatio;
    this.style = getComputedStyle(canvas);
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    canvas.width = Math.round(this.width * ratio);
    canvas.height = Math.round(this.height * ratio);
    this.left = this.width < 600 ? 68 : 84;
    this.from = from;
    this.scale = Math.max(this.width - this.left, 1) / span;
    this.colors = new Map();
    this.pen = canvas.getContext("2d");
    this.pen.scale(ratio, ratio);
    this.pen.font = `11.5px ${this.style.fontFamily}`;
    this.pen.textBaseline = "middle";
  }

  x(time) {
    return Math.round(clamp(this.left + (time - this.from) * this.scale, this.left, this.width));
  }

  time(x) {
    return this.from + (x - this.left) / this.scale;
  }

  // One of the style sheet's.
  color(name) {
    if (!this.colors.has(name)) this.colors.set(name, this.style.getPropertyValue(`--${name}`));
    return this.colors.get(name);
  }

  fill(color, left, top, right, bottom) {
    this.pen.fillStyle = color;
    this.pen.fillRect(left, top, right - left, bottom - top);
  }

  // Shortens the text to fit.
  write(text, color, x, y, align = "left", room = Infinity) {
    let shown = text.slice(0, 80);
    for (let length = shown.length - 1; length > 0 && this.pen.measureText(shown).width > room; length--) {
      shown = `${text.slice(0, length)}…`;
    }
    this.pen.fillStyle = this.color(color);
    this.pen.textAlign = align;
    this.pen.fillText(shown, x, y);
  }

  // A line that is level across each cell.
  steps(cells, yOf, color, width, dashes = []) {
    const { pen } = this;
    pen.beginPath();
    for (const cell of cells) {
      pen.lineTo(cell.left, yOf(cell));
      pen.lineTo(cell.right, yOf(cell));
    }
    Object.assign(pen, { strokeStyle: this.color(color), lineWidth: width, lineJoin: "round" });
    pen.setLineDash(dashes);
    pen.stroke();
  }
}

// Merges frames into cells that are each at least a pixel wide.
function cellsOf(surface, log, first, end) {
  const { start, ms, cpu, predicted, quality, missed } = log;
  const cells = [];
  for (let i = first; i < end;) {
    const begin = i;
    const left = surface.x(start[i]);
    const until = surface.time(left + 0.5);
    let [sum, cpuSum, predictedSum, qualitySum, peak, misses] = [0, 0, 0, 0, 0, 0];
    do {
      sum += ms[i];
      cpuSum += cpu[i];
      predictedSum += predicted[i];
      qualitySum += quality[i];
      misses += missed[i];
      if (ms[i] > peak) peak = ms[i];
    } while (++i < end && start[i] < until);
    const count = i - begin;
    cells.push({
      left, right: Math.max(surface.x(start[i]), left + 1), peak, count, misses, target: log.target[begin],
      ms: sum / count, cpu: cpuSum / count, predicted: predictedSum / count, quality: qualitySum / count,
    });
  }
  return cells;
}

// The least of 1, 2 or 5 times a power of ten that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((multiple) => multiple * power >= least);
}

// High enough for the target and for most frames. A lone spike runs off the top, rather than flatten the rest.
function ceilingOf(cells) {
  const ranked = (name, share) => Float32Array.from(cells, (cell) => cell[name]).sort()[Math.floor(share * (cells.length - 1))];
  const target = ranked("target", 1);
  return clamp(1.08 * ranked("peak", 1), 1.2 * target, Math.max(1.7 * target, 1.5 * ranked("ms", 0.9))) || 1;
}

function drawBars(surface, cells, y) {
  for (const cell of cells) {
    const right = cell.right - (cell.right - cell.left > 4 ? 1 : 0);
    const bar = (color, low, high) => surface.fill(surface.color(color), cell.left, y(high), right, y(low));
    bar("peak", 0, cell.peak);
    bar("frame", 0, cell.ms);
    bar("cpu", 0, cell.cpu);
    if (cell.misses > 0) {
      surface.fill(surface.color("missed"), cell.left, Math.min(y(cell.peak), y(cell.target) - 2), right, y(cell.target));
    }
  }
}

function drawFrameTimes(surface, cells, top, bottom) {
  const ceiling = ceilingOf(cells);
  const y = (ms) => bottom - (bottom - top) * Math.min(ms / ceiling, 1);
  const step = roundStep(ceiling / 5);
  for (let line = 0; line * step <= ceiling; line++) {
    const level = Math.round(y(line * step));
    surface.fill(surface.color("line"), surface.left, level, surface.width, level + 1);
    surface.write(`${Number((line * step).toPrecision(3))} ms`, "quiet", surface.left - 8, level, "right");
  }
  drawBars(surface, cells, y);
  if (cells.some((cell) => cell.predicted > 0)) surface.steps(cells, (cell) => y(cell.predicted), "predicted", 0.8);
  surface.steps(cells, (cell) => Math.round(y(cell.target)) + 0.5, "missed", 1, [5, 4]);
}

function drawQuality(surface, cells, top, bottom) {
  const y = (cell) => bottom - (bottom - top) * Math.min(cell.quality, 1);
  surface.fill(surface.color("line"), surface.left, top, surface.width, top + 1);
  for (const cell of cells) surface.fill(surface.color("quality-wash"), cell.left, y(cell), cell.right, bottom);
  surface.steps(cells, y, "quality", 1.5);
  surface.write("quality", "quiet", surface.left - 8, (top + bottom) / 2, "right");
  surface.write("1", "quiet", surface.left - 8, top + 3, "right");
  surface.write("0", "quiet", surface.left - 8, bottom - 4, "right");
}

function rankColor(surface, agent, rank) {
  if (!agent.isRanked) return `hsl(${210 + 360 * rank} 60% 55% / 0.4)`;
  const share = Math.abs(2 * rank - 1);
  const [middle, far] = ["middling", rank < 0.5 ? "lowest" : "best"].map((name) => surface.color(name).match(/\w\w/g));
  return `rgb(${middle.map((hex, i) => (1 - share) * parseInt(hex, 16) + share * parseInt(far[i], 16)).join(" ")})`;
}

// The whole name if there is room, or else its level.
function labelRun(surface, name, left, right, y) {
  const fits = (text) => surface.pen.measureText(text).width <= right - left - 8;
  const label = right - left > 18 && [name, name.slice(name.indexOf("@") + 1)].find(fits);
  if (label) surface.write(label, "text", left + 4, y);
}

// Runs that share a pixel are drawn as their mean.
function drawLane(surface, view, agent, top) {
  const { runs } = agent;
  const startOf = (i) => view.log.start[runs[i]?.index ?? view.log.count];
  const middle = top + HEIGHTS.lane / 2;
  surface.write(agent.name, "quiet", surface.left - 8, middle, "right", surface.left - 8);
  for (let i = Math.max(placeOf(runs, view.first + 1) - 1, 0); i < runs.length && runs[i].index < view.end;) {
    const left = surface.x(startOf(i));
    let [ranks, time] = [0, 0];
    do {
      const length = runs[i].strategy ? startOf(i + 1) - startOf(i) : 0;
      ranks += length * (runs[i].strategy?.rank ?? 0);
      time += length;
    } while (++i < runs.length && runs[i].index < view.end && surface.x(startOf(i)) === left);
    const right = surface.x(startOf(i));
    const { strategy } = runs[i - 1];
    if (strategy && time > 0) {
      const color = rankColor(surface, agent, right - left > 2 ? strategy.rank : ranks / time);
      surface.fill(color, left, top + 1, right - (right - left > 6 ? 1 : 0), top + HEIGHTS.lane - 2);
      labelRun(surface, strategy.name, left, right, middle);
    }
  }
}

function drawAxis(surface, view, top) {
  const least = 96 / surface.scale;
  const step = least < 10 ? roundStep(least)
                          : [15, 30, 60, 120, 300, 600, 900, 1800].find((s) => s >= least) ?? 3600 * roundStep(least / 3600);
  const decimals = clamp(-Math.floor(Math.log10(step)), 0, 6);
  for (let tick = Math.ceil(view.from / step), count = 0; tick * step <= view.to && count < 100; tick++, count++) {
    const x = surface.x(tick * step);
    surface.fill(surface.color("quiet"), x, top, x + 1, top + 4);
    surface.write(formatClock(tick * step, decimals), "quiet", x, top + 13, x > surface.width - 30 ? "right" : "center");
  }
}

// The agents that switch most, in the log's order.
function lanesOf(log) {
  const ran = log.agents.filter((agent) => agent.runs.length > 0);
  const busiest = new Set([...ran].sort((a, b) => b.runs.length - a.runs.length).slice(0, MOST_LANES));
  return ran.filter((agent) => busiest.has(agent));
}

function drawChart(canvas, view, lanes) {
  const { log } = view;
  const qualityTop = HEIGHTS.top + HEIGHTS.time + HEIGHTS.gap;
  const lanesTop = qualityTop + HEIGHTS.quality + 6;
  const axisTop = lanesTop + lanes.length * HEIGHTS.lane;
  canvas.style.height = `${axisTop + HEIGHTS.axis}px`;
  const surface = new Surface(canvas, view.from, view.span);
  const cells = cellsOf(surface, log, view.first, view.end);
  drawFrameTimes(surface, cells, HEIGHTS.top, HEIGHTS.top + HEIGHTS.time);
  drawQuality(surface, cells, qualityTop, qualityTop + HEIGHTS.quality);
  lanes.forEach((agent, i) => drawLane(surface, view, agent, lanesTop + i * HEIGHTS.lane));
  drawAxis(surface, view, axisTop);
  for (const notice of log.notices.filter(({ index }) => view.contains(index)).slice(0, 2000)) {
    surface.write("◆", "notice", surface.x(log.start[notice.index]), 5, "center");
  }
  if (view.contains(view.picked)) {
    const x = surface.x((log.start[view.picked] + log.start[view.picked + 1]) / 2);
    surface.fill(surface.color("text"), x, HEIGHTS.top, x + 1, axisTop);
    surface.write("▼", "text", x + 0.5, 5, "center");
  }
  return surface;
}

// `cache` keeps the cells, which change only with the width.
function drawOverview(canvas, view, cache) {
  const surface = new Surface(canvas, view.log.start[0], view.whole);
  const { width, height, pen } = surface;
  if (cache.width !== width) Object.assign(cache, { width, cells: cellsOf(surface, view.log, 0, view.log.count) });
  const ceiling = ceilingOf(cache.cells);
  surface.fill(surface.color("hover"), surface.left, 0, width, height);
  for (const cell of cache.cells) {
    surface.fill(surface.color("frame"), cell.left, height * (1 - Math.min(cell.ms / ceiling, 1)), cell.right, height);
    if (cell.misses > 0) surface.fill(surface.color("missed"), cell.left, 0, cell.right, 5);
  }
  const [left, right] = [surface.x(view.from), surface.x(view.to)];
  pen.globalAlpha = 0.6;
  surface.fill(surface.color("card"), surface.left, 0, left, height);
  surface.fill(surface.color("card"), right, 0, width, height);
  Object.assign(pen, { globalAlpha: 1, strokeStyle: surface.color("accent"), lineWidth: 1.5 });
  pen.strokeRect(left + 0.75, 0.75, Math.max(right - left - 1.5, 1), height - 1.5);
  surface.write(surface.left > 70 ? "whole run" : "all", "quiet", surface.left - 8, height / 2, "right");
  return surface;
}
