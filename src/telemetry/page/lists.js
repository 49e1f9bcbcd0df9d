// The missed frames and the decisions, a page at a time.

class Pager {
  // `makeRow` makes an item's element, and `makeEmpty` the one that stands for none.
  constructor(list, size, makeRow, makeEmpty) {
    Object.assign(this, { list, size, makeRow, makeEmpty });
    this.place = element("span", "quiet");
    this.place.setAttribute("role", "status");
    const turns = { First: () => 0, Previous: () => this.page - 1, Next: () => this.page + 1, Last: () => Infinity };
    this.buttons = Object.entries(turns).map(([name, pageOf], i) => {
      const button = element("button", "", "«‹›»"[i]);
      button.setAttribute("aria-label", `${name} page`);
      button.onclick = () => this.turnTo(pageOf());
      return button;
    });
    list.closest(".card").append(element("div", "pager", this.place, ...this.buttons));
  }

  show(items) {
    this.items = items;
    this.turnTo(0);
  }

  turnTo(page) {
    const { items, size } = this;
    this.page = clamp(page, 0, Math.ceil(items.length / size) - 1);
    const first = this.page * size;
    const rows = items.slice(first, first + size).map(this.makeRow);
    this.list.replaceChildren(...(rows.length > 0 ? rows : [this.makeEmpty()]));
    this.place.textContent = rows.length === 0 ? ""
      : `${formatCount(first + 1)} to ${formatCount(first + rows.length)} of ${formatCount(items.length)}`;
    for (const button of this.buttons) button.hidden = items.length <= size;
  }
}

// A row that shows its frame on the timeline.
function frameRow(view, index, number, title, detail) {
  const button = element("button", "", element("span", "", formatClock(view.log.start[index])), element("span", "", ...title),
                         element("small", "quiet", `#${number}`), element("small", "quiet", ...detail));
  button.onclick = () => {
    view.pick(index);
    byId("chart").scrollIntoView({ block: "nearest" });
  };
  return element("li", "", button);
}

const where = (view) => (view.showsAll ? "" : " in this range");

function listMisses(view) {
  const { log } = view;
  const makeRow = (miss) => frameRow(view, miss.index, log.number[miss.index],
    [element("b", "late", formatMs(log.ms[miss.index])), " ", element("b", "", labelOf(miss))], [sentenceOf(miss)]);
  const pager = new Pager(byId("misses"), 8, makeRow, () => element("li", "empty", `No frame missed its target${where(view)}.`));
  let inView;
  let chosen;

  function showList() {
    const misses = inView.filter((miss) => !chosen || miss.cause === chosen);
    const excess = ({ index }) => log.ms[index] - log.target[index];
    pager.show(byId("miss-order").value === "worst" ? misses.sort((a, b) => excess(b) - excess(a)) : misses);
    for (const button of byId("causes").children) button.setAttribute("aria-pressed", button.value === chosen);
  }

  function causeButton([cause, { length: count }]) {
    const button = element("button", "", `${labelOf({ cause })} `, element("b", "", formatCount(count)));
    button.value = cause;
    button.onclick = () => {
      chosen = chosen === cause ? undefined : cause;
      showList();
    };
    return button;
  }

  byId("miss-order").onchange = showList;
  view.whenSettled(() => {
    inView = between(log.misses, view.first, view.end);
    const groups = Map.groupBy(inView, (miss) => miss.cause);
    chosen = groups.has(chosen) ? chosen : undefined;
    byId("causes").replaceChildren(...[...groups].sort((a, b) => b[1].length - a[1].length).map(causeButton));
    showList();
  });
}

// An event matches if it holds every word, in any case.
function listDecisions(view) {
  let words = [];

  function marked(text) {
    if (words.length === 0) return [text];
    const pattern = words.map((word) => word.replace(/[^\w\u0080-\uffff]/g, "\\$&")).join("|");
    return text.split(new RegExp(`(${pattern})`, "i")).map((piece, i) => (i % 2 ? element("mark", "", piece) : piece));
  }

  const makeRow = (event) => frameRow(view, event.index, event.frame,
    [element("b", event.isNotice ? "notice" : "", ...marked(event.subject)), " ", element("bdi", "", ...marked(event.change))],
    marked(event.reason));
  const makeEmpty = () => element("li", "empty", `${words.length > 0 ? "Nothing matches" : "No decision was made"}${where(view)}.`);
  const pager = new Pager(byId("decisions"), 8, makeRow, makeEmpty);

  function search() {
    words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const textOf = (event) => (event.text ??= `#${event.frame} ${event.subject} ${event.change} ${event.reason}`.toLowerCase());
    pager.show(between(view.log.events, view.first, view.end).filter((event) => words.every((word) => textOf(event).includes(word))));
  }

  byId("search").oninput = search;
  view.whenSettled(search);
}
