// The timeline's pointer, keys and buttons, and the words about one frame.

function describeFrame(log, index) {
  const miss = missAt(log, index);
  const times = [["CPU", log.cpu], ["GPU", log.gpu], ["predicted", log.predicted]]
    .filter(([, column]) => column[index] > 0)
    .map(([name, column]) => `${name} ${formatMs(column[index])}`);
  return [
    element("p", "", element("b", "", `Frame ${log.number[index]}`), ` at ${formatClock(log.start[index])} took `,
            element("b", miss ? "late" : "", formatMs(log.ms[index])), ` of ${formatAmount(log.target[index])}`),
    element("p", "quiet", [...times, `quality ${log.quality[index].toFixed(2)}`].join(" · ")),
    miss ? element("p", "", element("b", "late", `${labelOf(miss)}. `), sentenceOf(miss)) : "",
  ];
}

// Each agent's time against its prediction, leaving out those too short to matter.
function showParts(log, miss) {
  const parts = miss.parts.filter((part, i) => i < 4 || part.took > 0.05 * log.target[miss.index]);
  const longest = Math.max(...parts.map((part) => Math.max(part.took, part.expected)));
  return element("div", "parts", ...parts.flatMap(({ strategy, took, expected }) => [
    element("span", "", element("b", "", strategy.agent.name), " ", element("bdi", "quiet", strategy.name)),
    meter([strategy === miss.culprit ? "over" : "", 0, took / longest], ["mark", expected / longest]),
    element("span", "", formatMs(took), element("span", "quiet", expected > 0 ? `, predicted ${formatAmount(expected)}` : "")),
  ]));
}

function showStrategies(lanes, index) {
  return element("div", "chips", ...lanes.filter((agent) => strategyAt(agent, index)).map((agent) =>
    element("span", "", element("b", "", agent.name), " ", element("bdi", "", strategyAt(agent, index).name))));
}

// Calls `drag` once the pointer has moved a little, or else `click`. `begin` makes both from where it went down.
function followDrags(canvas, begin) {
  canvas.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    const { drag, click } = begin(down.offsetX);
    const ended = new AbortController();
    const listen = (type, listener) => canvas.addEventListener(type, listener, { signal: ended.signal });
    let moved = false;
    canvas.setPointerCapture(down.pointerId);
    listen("pointermove", (move) => {
      moved ||= Math.abs(move.offsetX - down.offsetX) > 3;
      if (moved) drag(move.offsetX);
    });
    listen("pointerup", () => moved || click());
    listen("lostpointercapture", () => ended.abort());
  });
}

class Timeline {
  constructor(view) {
    this.view = view;
    this.lanes = lanesOf(view.log);
    this.overviewCells = {};
    this.draw();
    view.addEventListener("range", () => this.redraw());
    view.addEventListener("pick", () => this.showPicked());
    addEventListener("resize", () => this.redraw());
    byId("zoom-in").onclick = () => view.zoom(2);
    byId("zoom-out").onclick = () => view.zoom(0.5);
    byId("zoom-all").onclick = () => view.showAll();
    this.followPointer(byId("chart"));
    this.followOverview(byId("overview"));
    document.addEventListener("keydown", (event) => this.takeKey(event));
  }

  draw() {
    const { view } = this;
    this.isDue = false;
    this.chart = drawChart(byId("chart"), view, this.lanes);
    this.overview = drawOverview(byId("overview"), view, this.overviewCells);
    const frames = formatCounted(view.end - view.first, "frame");
    byId("range").textContent = view.showsAll ? "" : `${formatClock(view.from)} to ${formatClock(view.to)}, ${frames}`;
  }

  redraw() {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  showPicked() {
    const { log, picked } = this.view;
    const miss = missAt(log, picked);
    byId("frame").replaceChildren(element("div", "", ...describeFrame(log, picked)),
                                  miss?.parts ? showParts(log, miss) : showStrategies(this.lanes, picked));
    this.redraw();
  }

  // Where many frames share the pixels under the pointer, the longest is the one that shows.
  frameUnder(x) {
    const { log } = this.view;
    const reach = this.view.frameLength * this.chart.scale < 3 ? 1.5 : 0;
    const at = (place) => clamp(frameAt(log, this.chart.time(place)), this.view.first, this.view.end - 1);
    let longest = at(x - reach);
    for (let i = longest, last = at(x + reach); i <= last; i++) longest = log.ms[i] > log.ms[longest] ? i : longest;
    return longest;
  }

  showTip(event) {
    const tip = byId("tip");
    const x = event.offsetX;
    tip.hidden = event.buttons !== 0 || x < this.chart.left;
    if (tip.hidden) return;
    const index = this.frameUnder(x);
    tip.replaceChildren(...describeFrame(this.view.log, index), showStrategies(this.lanes, index));
    tip.style.left = `${Math.max(x > this.chart.width / 2 ? x - 14 - tip.offsetWidth : x + 14, 0)}px`;
  }

  followPointer(canvas) {
    const { view } = this;
    followDrags(canvas, (downX) => {
      const { from } = view;
      return {
        drag: (x) => view.show(from - (x - downX) / this.chart.scale, view.span),
        click: () => view.pick(this.frameUnder(downX)),
      };
    });
    canvas.addEventListener("pointermove", (event) => this.showTip(event));
    canvas.addEventListener("pointerleave", () => (byId("tip").hidden = true));
    canvas.addEventListener("wheel", (event) => {
      const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      // With nothing left to zoom out of, the wheel scrolls the page.
      if (!isSideways && event.deltaY > 0 && view.showsAll) return;
      event.preventDefault();
      byId("tip").hidden = true;
      const pixels = event.deltaMode === 0 ? 1 : 30;
      const share = (event.offsetX - this.chart.left) / (this.chart.width - this.chart.left);
      if (isSideways) view.show(view.from + pixels * event.deltaX / this.chart.scale, view.span);
      else view.zoom(2 ** (-pixels * event.deltaY / 200), view.from + clamp(share, 0, 1) * view.span);
    }, { passive: false });
  }

  // A drag inside the range moves it, and any other makes a new one.
  followOverview(canvas) {
    const { view } = this;
    followDrags(canvas, (downX) => {
      const { from, span } = view;
      const timeAt = (x) => clamp(this.overview.time(x), view.log.start[0], view.log.end);
      const anchor = timeAt(downX);
      const moves = !view.showsAll && anchor >= from && anchor <= view.to;
      return {
        drag: (x) => (moves ? view.show(from + timeAt(x) - anchor, span)
                            : view.show(Math.min(anchor, timeAt(x)), Math.abs(timeAt(x) - anchor))),
        click: () => view.show(anchor - span / 2, span),
      };
    });
  }

  takeKey(event) {
    const { view } = this;
    const { misses } = view.log;
    const pickMiss = (place) => misses[place] && view.pick(misses[place].index);
    const step = (way) => (event.shiftKey ? view.show(view.from + way * view.span / 4, view.span)
                                          : view.pick(view.picked + way));
    const action = {
      "+": () => view.zoom(2),
      "=": () => view.zoom(2),
      "-": () => view.zoom(0.5),
      0: () => view.showAll(),
      arrowleft: () => step(-1),
      arrowright: () => step(1),
      p: () => pickMiss(placeOf(misses, view.picked) - 1),
      n: () => pickMiss(placeOf(misses, view.picked + 1)),
      "/": () => byId("search").focus(),
    }[event.key.toLowerCase()];
    const isTyping = event.target.matches("input[type='search'], select");
    if (action && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }
}
