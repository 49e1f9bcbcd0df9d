// Drives headless Chromium through its debugging pipe, so that the tests need no package and open no port.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const OPTIONS = [
  "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync", "--hide-scrollbars", "--remote-debugging-pipe",
];

export class Browser {
  requests = [];
  faults = []; // Uncaught exceptions, dialogs, and whatever the page's security policy refused.
  #answers = new Map();
  #calls = 0;

  // `profile` is an empty folder.
  static async start(profile) {
    const browser = new Browser();
    const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
    browser.process = spawn(process.env.KHORA_CHROMIUM ?? "chromium", [...OPTIONS, ...asRoot, `--user-data-dir=${profile}`],
                            { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
    let unread = "";
    browser.process.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (unread + text).split("\0");
      unread = messages.pop();
      for (const message of messages) browser.#receive(JSON.parse(message));
    });
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
    browser.sessionId = (await browser.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    for (const domain of ["Page", "Runtime", "Network", "Log", "Performance"]) await browser.send(`${domain}.enable`);
    await browser.send("Emulation.setFocusEmulationEnabled", { enabled: true });
    return browser;
  }

  #receive({ id, method, params, result, error }) {
    this.#answers.get(id ?? method)?.(error ? Promise.reject(new Error(error.message)) : result);
    if (method === "Network.requestWillBeSent") this.requests.push(params.request.url);
    if (["Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"].includes(method) &&
        params.entry?.level !== "warning") {
      this.faults.push(JSON.stringify(params));
    }
  }

  #answerTo(key) {
    return new Promise((resolve) => this.#answers.set(key, resolve));
  }

  send(method, params = {}) {
    const id = ++this.#calls;
    this.process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.sessionId })}\0`);
    return this.#answerTo(id);
  }

  // Returns once the page has been drawn.
  async open(path, { width = 1400, height = 1000, theme = "light", scale = 1 } = {}) {
    await this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: scale, mobile: false });
    await this.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: theme }] });
    this.requests = [];
    const loaded = this.#answerTo("Page.loadEventFired");
    await this.send("Page.navigate", { url: pathToFileURL(path).href });
    await loaded;
    await this.run(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  }

  // That all threads of the page's process have used so far.
  async processorSeconds() {
    return (await this.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ProcessTime").value;
  }

  // Calls a function inside the page.
  async run(action, ...values) {
    const expression = `(${action})(...${JSON.stringify(values)})`;
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  texts(selector) {
    return this.run((wanted) => [...document.querySelectorAll(wanted)].map((found) => found.textContent), selector);
  }

  // The page's timers run in order, so one that is set after its own, and for longer, follows them.
  settle() {
    return this.run(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 150))));
  }

  // A point across an element, from 0 to 1.
  pointOn(selector, share = 0.5) {
    return this.run((wanted, across) => {
      const found = document.querySelector(wanted);
      found.scrollIntoView({ block: "nearest" });
      const box = found.getBoundingClientRect();
      return { x: box.left + across * box.width, y: box.top + box.height / 2 };
    }, selector, share);
  }

  async drag(selector, from = 0.5, to = from) {
    const mouse = async (type, share) => this.send("Input.dispatchMouseEvent", {
      type, ...(await this.pointOn(selector, share)), button: "left", buttons: type === "mouseReleased" ? 0 : 1, clickCount: 1,
    });
    await mouse("mousePressed", from);
    await mouse("mouseMoved", to);
    await mouse("mouseReleased", to);
    await this.settle();
  }

  click(selector, share) {
    return this.drag(selector, share);
  }

  async scroll(selector, share, deltaY) {
    const turned = this.run(() => new Promise((resolve) => addEventListener("wheel", () => resolve(), { once: true })));
    await this.send("Input.dispatchMouseEvent", { type: "mouseWheel", ...(await this.pointOn(selector, share)), deltaX: 0, deltaY });
    await turned;
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      const text = { Enter: "\r" }[key] ?? (key.length === 1 ? key : undefined);
      await this.send("Input.dispatchKeyEvent", { type: "keyDown", key, text });
      await this.send("Input.dispatchKeyEvent", { type: "keyUp", key });
    }
    await this.settle();
  }

  async screenshot(path) {
    writeFileSync(path, Buffer.from((await this.send("Page.captureScreenshot")).data, "base64"));
  }

  async stop() {
    this.sessionId = undefined;
    this.send("Browser.close");
    await once(this.process, "exit");
  }
}
