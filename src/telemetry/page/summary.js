// The figures: tiles, percentiles and prediction error.

const PERCENTILES = { p50: 0.5, p90: 0.9, p95: 0.95, p99: 0.99, "p99.9": 0.999, max: 1 };
const BARS = 60;

// By nearest rank.
const percentile = (sorted, share) => sorted[Math.max(Math.ceil(share * sorted.length - 1e-9) - 1, 0)];

function showTiles(view, sorted) {
  const { log, first, end } = view;
  const missed = placeOf(log.misses, end) - placeOf(log.misses, first);
  const decisions = placeOf(log.decisions, end) - placeOf(log.decisions, first);
  const quality = log.quality.subarray(first, end).reduce((sum, value) => sum + value, 0) / sorted.length;
  const time = (share) => [formatAmount(percentile(sorted, share)), "ms"];
  const tiles = [
    ["Missed", formatShare(missed / sorted.length), `${formatCount(missed)} of ${formatCount(sorted.length)}`],
    ["Median frame", ...time(0.5)],
    ["99th percentile", ...time(0.99)],
    ["Longest frame", ...time(1)],
    ["Mean quality", quality.toFixed(2), "of 1"],
    ["Decisions", formatCount(decisions), decisions > 0 ? `${formatAmount(60 * decisions / view.span)} a minute` : ""],
  ];
  byId("tiles").replaceChildren(...tiles.map(([name, value, note]) =>
    element("div", "", element("dt", "", name), element("dd", "", value, " ", element("small", "", note)))));
}

// The target falls between two bars, and the last bar holds all that is longer. Heights go by the root of the count,
// so that a few late frames still show.
function showHistogram(sorted, target) {
  const ceiling = Math.max(1.5 * target, 1.2 * percentile(sorted, 0.95)) || 1;
  const under = Math.round(BARS * target / ceiling);
  const width = under > 0 ? target / under : ceiling / BARS;
  const upTo = (bar) => (bar === BARS ? sorted.length : bisect(sorted.length, (i) => sorted[i] > bar * width));
  const counts = Array.from({ length: BARS }, (_, bar) => upTo(bar + 1) - (bar > 0 ? upTo(bar) : 0));
  const most = Math.max(...counts);
  byId("histogram").replaceChildren(...counts.map((count, bar) => {
    const column = element("i", bar >= under ? "over" : "");
    column.style.height = count > 0 ? `max(2px, ${100 * Math.sqrt(count / most)}%)` : "0";
    const range = bar === BARS - 1 ? "or more" : `to ${formatMs((bar + 1) * width)}`;
    column.title = `${formatAmount(bar * width)} ${range}: ${formatCounted(count, "frame")}`;
    return column;
  }));
  byId("histogram-axis").replaceChildren(...[0, 1, 2, 3].map((third) =>
    element("span", "", formatAmount(third * width * BARS / 3) + (third === 3 ? "+" : ""))));
}

function showPercentiles(columns) {
  const row = (tag, name, texts) => element("tr", "", element("th", "", name), ...texts.map((text) => element(tag, "", text)));
  const rows = Object.entries(columns).filter(([, sorted]) => sorted.length > 0).map(([name, sorted]) =>
    row("td", name, Object.values(PERCENTILES).map((share) => formatAmount(percentile(sorted, share)))));
  byId("percentiles").replaceChildren(element("thead", "", row("th", "", Object.keys(PERCENTILES))), element("tbody", "", ...rows));
}

function showFigures(view) {
  const { log } = view;
  const sortedOf = (column) => column.slice(view.first, view.end).sort();
  // A time of 0 was not measured.
  const measured = (sorted) => sorted.subarray(bisect(sorted.length, (i) => sorted[i] > 0));
  view.whenSettled(() => {
    const frames = sortedOf(log.ms);
    showTiles(view, frames);
    showHistogram(frames, log.target[view.end - 1]);
    showPercentiles({ Frame: frames, CPU: measured(sortedOf(log.cpu)), GPU: measured(sortedOf(log.gpu)) });
  });
}

function accuracyRow({ strategy, processor, frames, measured, predicted, error, low, median, high }) {
  const place = (ratio) => 0.5 + Math.log2(ratio) / 2;
  const spread = element("td", "", meter(["", place(low), place(high)], ["mark", place(median)]));
  spread.title = `Median ${median.toFixed(2)}×; nine frames in ten from ${low.toFixed(2)}× to ${high.toFixed(2)}×`;
  const name = element("th", "", element("b", "", strategy.agent.name), " ", element("bdi", "", strategy.name), " ",
                       element("span", "quiet", processor));
  const figures = [formatCount(frames), formatMs(predicted), formatMs(measured), formatShare(error)];
  return element("tr", "", name, ...figures.map((figure) => element("td", "", figure)), spread);
}

// What took most of the run's time comes first.
function showAccuracy(log) {
  const rows = log.accuracy.sort((a, b) => b.frames * b.measured - a.frames * a.measured);
  const large = rows.filter((row) => Math.max(row.measured, row.predicted) >= 0.01 * log.target[log.count - 1]);
  const empty = Object.assign(element("td", "empty", "The log has no predictions."), { colSpan: 6 });
  const makeEmpty = () => element("tr", "", empty);
  const pager = new Pager(byId("accuracy"), 9, accuracyRow, makeEmpty);
  const box = byId("show-small");
  box.parentElement.hidden = large.length === 0 || large.length === rows.length;
  box.onchange = () => pager.show(box.checked || large.length === 0 ? rows : large);
  box.onchange();
}
