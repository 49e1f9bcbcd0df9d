// The report's page, as a user has it: made by the program, opened from a file, and worked by mouse and keyboard.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Browser } from "./browser.mjs";

const folder = mkdtempSync(join(tmpdir(), "khora-report-"));
let browser;
let opened;

before(async () => (browser = await Browser.start(join(folder, "profile"))));
after(async () => {
  await browser.stop();
  rmSync(folder, { recursive: true, maxRetries: 5 });
});
afterEach(() => {
  assert.deepEqual(browser.faults.splice(0), []);
  assert.deepEqual(browser.requests, [pathToFileURL(opened).href]);
});

function makePage(name, records, ending = '{"type":"end"}\n') {
  const [log, page] = [join(folder, name), join(folder, "page.html")];
  const file = openSync(log, "w");
  writeSync(file, '{"type":"header","version":1}\n');
  for (const record of records) writeSync(file, typeof record === "string" ? record : `${JSON.stringify(record)}\n`);
  writeSync(file, ending);
  closeSync(file);
  execFileSync(process.env.KHORA_PROGRAM, ["report", log, "-o", page]);
  return page;
}

async function open(page, screen) {
  opened = page;
  await browser.open(page, screen);
}

const textOf = async (selector) => (await browser.texts(selector)).join("|");

// 1,000 frames in 100 s, which take 0.1, 0.2 ... 100 ms in a shuffled order, against a target of 98.05. In the late
// ones `agent` overruns, or every other time the host does.
function* shuffledRun(agent = "render", lane = "Forward") {
  for (let frame = 0; frame < 1000; frame++) {
    const tenths = 1 + ((frame * 377) % 1000);
    const ms = tenths / 10;
    const own = tenths > 980 && tenths % 2 === 0 ? 50 : ms;
    const strategy = `${lane}@${Math.floor(frame / 50)}`;
    if (frame % 50 === 0 && frame > 0) {
      const reason = frame % 250 === 0 ? `Lights (${lane}) grew` : "costs are better known";
      yield { type: "decision", frame, agent, from: `${lane}@${frame / 50 - 1}`, to: strategy, reason };
    }
    yield {
      type: "frame", frame, t: frame / 10, ms, target_ms: 98.05, quality: frame < 500 ? 1 : 0.5, cpu_ms: ms, predicted_ms: 50,
      strategies: { [agent]: strategy }, agents: { [agent]: [own, 0, 50, 0, 1] },
    };
  }
}

// The range in view, in seconds.
async function rangeInView() {
  const times = [...(await textOf("#range")).matchAll(/(\d+):([\d.]+)/g)];
  return times.map(([, minutes, seconds]) => 60 * minutes + Number(seconds));
}

function assertNear(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  expected.forEach((value, i) => assert.ok(Math.abs(actual[i] - value) <= tolerance, `${actual} is not ${expected}`));
}

test("the figures are those of the log", async () => {
  await open(makePage("run.jsonl", shuffledRun()));
  assert.deepEqual(await browser.texts("#percentiles tbody tr:first-child td"), ["50.0", "90.0", "95.0", "99.0", "99.9", "100"]);
  assert.match(await textOf("#tiles dd"), /^2\.0% 20 of 1,000\|50\.0 ms\|99\.0 ms\|100 ms\|0\.75 of 1\|19 /);
  assert.match(await textOf("#accuracy tr:first-child"), /^render Forward@\d+ CPU5050\.0 ms/);
  assert.match(await textOf("#misses li:nth-child(2)"), /99\.9 ms Overrun.*render \(Forward@\d+\) took 99\.9 ms on the CPU against 50\.0 ms/);
  assert.equal(await browser.run(() => byId("warning").hidden), true);
});

test("the mouse zooms, pans and picks", async () => {
  await open(makePage("run.jsonl", shuffledRun()));
  await browser.scroll("#chart", 0.999, -200);
  assertNear(await rangeInView(), [50, 100], 0.3);
  assert.match(await textOf("#tiles dd"), /\|0\.50 of 1\|/);
  await browser.drag("#chart", 0.3, 0.6);
  assertNear(await rangeInView(), [34, 84], 0.5);
  await browser.click("#zoom-all");
  assertNear(await rangeInView(), [], 0);
  await browser.drag("#overview", 0.25, 0.53);
  assertNear(await rangeInView(), [20, 50], 1);
  await browser.click("#chart", 0.532);
  assert.match(await textOf("#frame"), /^Frame 3[45]\d at/);

  await browser.click("#zoom-all");
  await browser.click("#causes [value='hitch']");
  assert.deepEqual(new Set(await browser.texts("#misses b:not(.late)")), new Set(["Hitch outside the agents"]));
  await browser.click("#misses li:nth-child(2) button");
  assert.match(await textOf("#frame"), /took 99\.8 ms.*The host or the system took 49\.8 ms/);
});

test("the keyboard does as much", async () => {
  await open(makePage("run.jsonl", shuffledRun()));
  // 377 times 687 ends in 999, so that is the longest frame. The next late one is 740, whose product ends in 980.
  assert.match(await textOf("#frame"), /^Frame 687 /);
  await browser.press("ArrowRight", "ArrowRight", "ArrowLeft");
  assert.match(await textOf("#frame"), /^Frame 688 /);
  await browser.press("p", "n");
  assert.match(await textOf("#frame"), /^Frame 740 /);
  await browser.press("+", "+", "-");
  assertNear(await rangeInView(), [74 - 74 / 2, 74 + 26 / 2], 0.1);
  await browser.press("0");
  assertNear(await rangeInView(), [], 0);
  await browser.run(() => document.querySelector("#decisions button").focus());
  await browser.press("Enter");
  assert.match(await textOf("#frame"), /^Frame 50 .*render Forward@1$/);
});

test("the search finds every word, in any case", async () => {
  await open(makePage("run.jsonl", shuffledRun()));
  assert.match(await textOf(".pager span"), /1 to 8 of 19/);
  await browser.press("/", ..."(FORWARD) lights");
  assert.deepEqual(await browser.texts("#decisions small:nth-child(3)"), ["#250", "#500", "#750"]);
  assert.deepEqual(await browser.texts("#decisions li:first-child mark"), ["Lights", "(Forward)"]);
  await browser.press(..." @10");
  assert.deepEqual(await browser.texts("#decisions small:nth-child(3)"), ["#500"]);
  assertNear(await rangeInView(), [], 0);
  await browser.press("x");
  assert.equal(await textOf("#decisions"), "Nothing matches.");
});

test("names stay text", async () => {
  for (const name of ["</script><img src=x onerror=alert(1)>", "<!--<script>", "__proto__", "\"'`${x}\\ &amp; 影\u2028"]) {
    const notice = { type: "notice", frame: 1, topic: name, message: name };
    await open(makePage("<b>log.jsonl", [notice, ...shuffledRun(name, name)]));
    await browser.click("#chart", 0.7);
    for (const selector of ["#frame", "#misses", "#decisions", "#accuracy"]) {
      assert.ok((await textOf(selector)).includes(name), `${selector} lacks ${name}`);
    }
    assert.equal(await textOf("#name"), "<b>log.jsonl");
    assert.deepEqual(await browser.texts("img"), []);
  }
});

test("it fits a phone and a wide screen, in both themes", async () => {
  const page = makePage("run.jsonl", shuffledRun("a".repeat(63), "b".repeat(60)));
  const look = () => ({
    overflow: document.documentElement.scrollWidth - innerWidth,
    isDark: Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 128,
    hasBars: byId("chart").getContext("2d").getImageData(150, 175, 1, 1).data[3] > 0,
  });
  for (const [width, theme] of [[340, "dark"], [800, "light"], [2400, "dark"]]) {
    await open(page, { width, theme });
    assert.deepEqual(await browser.run(look), { overflow: 0, isDark: theme === "dark", hasBars: true });
  }
  await browser.click("#theme");
  assert.equal((await browser.run(look)).isDark, false);
});

test("a log that is cut short, bare or empty still opens", async () => {
  await open(makePage("cut.jsonl", [{ type: "frame", frame: 7, t: 0, ms: 3, target_ms: 2, quality: 1 }], '{"type":"fra'));
  assert.match(await textOf("#warning"), /no end/);
  assert.match(await textOf("#frame"), /^Frame 7 .*Unknown/);
  await browser.press("+", "n", "ArrowRight");
  await open(makePage("empty.jsonl", []));
  assert.match(await textOf("#warning"), /no frames/);
});

// Seven agents, a decision every half second, and one frame in 20 missed.
function* anHour() {
  const names = ["assets", "animation", "physics", "shadow", "render", "audio", "ui"];
  const noise = (frame, scale) => (scale * (1 + ((frame * 7919) % 1009) / 1009)).toFixed(4);
  for (let frame = 0; frame < 216000; frame++) {
    const level = Math.floor(frame / 30) % 20;
    const ms = noise(frame, frame % 20 === 19 ? 17 : 8);
    const each = (valueOf) => `{${names.map((name, i) => `"${name}":${valueOf(i)}`)}}`;
    if (frame % 30 === 0) yield { type: "decision", frame, agent: "render", from: "Lane", to: `Lane@${level}`, reason: "r".repeat(150) };
    yield `{"type":"input","frame":${frame},"kind":"choose","values":[${Array(40).fill(ms)}]}\n` +
      `{"type":"frame","frame":${frame},"t":${frame / 60},"ms":${ms},"target_ms":16.666666,"quality":${level / 20},` +
      `"strategies":${each((i) => `"Lane@${i === 4 ? level : 0}"`)},"cpu_ms":${noise(frame, 4)},"gpu_ms":${ms},` +
      `"predicted_ms":${noise(frame, 7)},"agents":${each((i) => `[${noise(frame + i, 0.5)},${noise(frame, 1)},0.7,1.5,1]`)}}\n`;
  }
}

test("an hour's log opens in under 3 s", async (context) => {
  await open(makePage("empty.jsonl", []));
  const page = makePage("hour.jsonl", anHour());
  const [began, usedBefore] = [performance.now(), await browser.processorSeconds()];
  await open(page);
  const waited = (performance.now() - began) / 1000;
  const used = (await browser.processorSeconds()) - usedBefore;
  context.diagnostic(`it opened in ${waited.toFixed(2)} s, with ${used.toFixed(2)} s of CPU time`);
  assert.match(await textOf("#tiles dd"), /^5\.0% 10,800 of 216,000/);
  // The wait depends on what else the machine is doing.
  assert.ok(used > 0 && used < 3);
});
