// The range of time in view and the picked frame. It sends "range" and "pick" when they change.
class View extends EventTarget {
  constructor(log) {
    super();
    this.log = log;
    this.whole = log.end - log.start[0];
    this.frameLength = this.whole / log.count;
    this.picked = 0;
    this.showAll();
  }

  get span() {
    return this.to - this.from;
  }

  get showsAll() {
    return this.span >= this.whole * (1 - 1e-9);
  }

  limit(span) {
    return Math.min(Math.max(span, 6 * this.frameLength), this.whole);
  }

  show(from, span) {
    span = this.limit(span);
    this.from = clamp(from, this.log.start[0], this.log.end - span);
    this.to = this.from + span;
    this.first = this.showsAll ? 0 : frameAt(this.log, this.from);
    this.end = frameAt(this.log, this.to) + 1;
    this.dispatchEvent(new Event("range"));
  }

  showAll() {
    this.show(0, Infinity);
  }

  // Keeps `time` where it is on the screen. By default that is the picked frame, if it is in view.
  zoom(factor, time = this.contains(this.picked) ? this.log.start[this.picked] : this.from + this.span / 2) {
    const span = this.limit(this.span / factor);
    this.show(time - (time - this.from) * span / this.span, span);
  }

  contains(index) {
    return index >= this.first && index < this.end;
  }

  pick(index) {
    this.picked = clamp(index, 0, this.log.count - 1);
    if (!this.contains(this.picked)) this.show(this.log.start[this.picked] - this.span / 2, this.span);
    this.dispatchEvent(new Event("pick"));
  }

  // For work that is too slow to do at every step of a drag.
  whenSettled(listener) {
    let timer;
    this.addEventListener("range", () => {
      clearTimeout(timer);
      timer = setTimeout(listener, 120);
    });
    listener();
  }
}
