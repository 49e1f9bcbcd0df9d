// Puts the page together.

function followTheme(changed) {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const choose = (dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    changed();
  };
  system.onchange = () => choose(system.matches);
  byId("theme").onclick = () => choose(root.dataset.theme !== "dark");
  choose(system.matches);
}

function describeRun(log, lanes) {
  const target = log.target[log.count - 1];
  const changes = log.target.subarray(0, log.count).some((other) => other !== target);
  const agents = log.agents.filter((agent) => agent.runs.length > 0).length;
  return [
    `${formatCounted(log.count, "frame")} in ${formatClock(log.end - log.start[0], log.end < 10 ? 1 : 0)}`,
    `${changes ? "last target" : "target"} ${formatMs(target)} (${Number((1000 / target).toPrecision(3))} fps)`,
    formatCounted(agents, "agent") + (lanes.length < agents ? `, of which the ${lanes.length} that switch most are drawn` : ""),
  ].join(" · ");
}

// The first frame is nearly always the longest, and seldom the one to look at.
function longestFrame(log) {
  let longest = Math.min(1, log.count - 1);
  for (let i = longest; i < log.count; i++) longest = log.ms[i] > log.ms[longest] ? i : longest;
  return longest;
}

function start() {
  let timeline;
  followTheme(() => timeline?.redraw());
  const log = readLog();
  byId("name").textContent = log.name;
  document.title = `${log.name} · Khora report`;
  byId("warning").hidden = log.count > 0 && !log.cutShort;
  byId("warning").textContent = log.count === 0 ? "The log has no frames."
    : "The log has no end: its program crashed, or was still running. This is everything up to there.";
  if (log.count === 0) return;

  document.querySelector("main").hidden = false;
  const view = new View(log);
  showFigures(view);
  listMisses(view);
  listDecisions(view);
  showAccuracy(log);
  timeline = new Timeline(view);
  view.pick(longestFrame(log));
  byId("about").textContent = describeRun(log, timeline.lanes);
}

start();
