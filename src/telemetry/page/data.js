// Reads the rows that report.c writes. Frames are known by their index, which need not be their number.

// A frame's row has no tag. It holds each column's change since the frame before, times its scale.
const COLUMNS = {
  number: 1, start: 1e5, ms: 1e4, cpu: 1e4, gpu: 1e4, predicted: 1e4, target: 1e4, quality: 1e4,
};

// Agents and strategies are numbered together, in the order of their "name" rows.
const ROW_READERS = {
  name(log, owner, name) {
    const named = owner < 0 ? { name, strategies: [], runs: [] } : { name, agent: log.names[owner] };
    (owner < 0 ? log.agents : named.agent.strategies).push(named);
    log.names.push(named);
  },
  quality(log, strategy, quality) {
    log.names[strategy].quality = quality;
  },
  // From the next frame on.
  run(log, strategy) {
    log.names[strategy].agent.runs.push({ index: log.count, strategy: log.names[strategy] });
  },
  stop(log, agent) {
    log.names[agent].runs.push({ index: log.count });
  },
  // Of the frame before.
  miss(log, cause, processor, culprit, took, expected) {
    log.missed[log.count - 1] = 1;
    log.misses.push({ index: log.count - 1, cause, processor, culprit: log.names[culprit], took, expected });
  },
  part(log, strategy, cpu, predictedCpu, gpu, predictedGpu) {
    const part = { strategy: log.names[strategy], took: cpu + gpu, expected: predictedCpu + predictedGpu };
    (log.misses.at(-1).parts ??= []).push(part);
  },
  decision(log, frame, agent, from, to, reason) {
    log.events.push({ frame, subject: agent, change: `${from} → ${to}`, reason });
    log.decisions.push(log.events.at(-1));
  },
  notice(log, frame, topic, message) {
    log.events.push({ frame, subject: "notice", change: topic, reason: message, isNotice: true });
    log.notices.push(log.events.at(-1));
  },
  accuracy(log, strategy, processor, frames, measured, predicted, error, low, median, high) {
    log.accuracy.push({ strategy: log.names[strategy], processor, frames, measured, predicted, error, low, median, high });
  },
};

// The first of `count` places for which `isPast` holds, or `count`.
function bisect(count, isPast) {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// For lists in order of `index`.
const placeOf = (list, index) => bisect(list.length, (i) => list[i].index >= index);
const between = (list, first, end) => list.slice(placeOf(list, first), placeOf(list, end));

const frameAt = (log, time) => clamp(bisect(log.count, (i) => log.start[i] > time) - 1, 0, log.count - 1);
const strategyAt = (agent, index) => agent.runs[placeOf(agent.runs, index + 1) - 1]?.strategy;
const missAt = (log, index) => (log.missed[index] ? log.misses[placeOf(log.misses, index)] : undefined);

function readRows(log) {
  const columns = Object.keys(COLUMNS).map((name) => log[name]);
  const scales = Object.values(COLUMNS);
  const sums = new Float64Array(columns.length);
  for (const block of document.querySelectorAll("script[type='application/json']:not([id])")) {
    for (const row of JSON.parse(block.textContent)) {
      if (typeof row[0] === "string") {
        ROW_READERS[row[0]](log, ...row.slice(1));
        continue;
      }
      for (let i = 0; i < columns.length; i++) columns[i][log.count] = (sums[i] += row[i]) / scales[i];
      log.count++;
    }
    block.remove();
  }
}

// From 0 for an agent's lowest strategy to 1 for its best. A log without inputs does not say.
function rankStrategies(agent) {
  const qualities = [...new Set(agent.strategies.map((strategy) => strategy.quality))].sort((a, b) => a - b);
  const ranks = new Map(qualities.map((quality, i) => [quality, qualities.length > 1 ? i / (qualities.length - 1) : 1]));
  agent.isRanked = !ranks.has(undefined);
  agent.strategies.forEach((strategy, i) => {
    strategy.rank = agent.isRanked ? ranks.get(strategy.quality) : (i * 0.382) % 1;
  });
}

function readLog() {
  const log = JSON.parse(byId("log").textContent);
  for (const name of ["names", "agents", "misses", "events", "decisions", "notices", "accuracy"]) log[name] = [];
  for (const name in COLUMNS) {
    log[name] = new (name === "number" || name === "start" ? Float64Array : Float32Array)(log.frames + 1);
  }
  log.missed = new Uint8Array(log.frames);
  log.count = 0;
  readRows(log);
  const last = log.count - 1;
  log.end = log.start[log.count] = log.start[last] + Math.max(log.ms[last], log.target[last], 0.01) / 1000;
  for (const event of log.events) event.index = Math.min(bisect(log.count, (i) => log.number[i] >= event.frame), last);
  for (const list of [log.events, log.decisions]) list.sort((a, b) => a.index - b.index);
  log.agents.forEach(rankStrategies);
  return log;
}
