// The causes that diagnosis.c finds, in words. Each has a label, and a sentence made from these pieces:
// `who` is the culprit, `took` and `expected` are times, and `on` names the processor.
const CAUSES = {
  start: ["First frame", () => "Nothing had been measured yet, and nothing was warm."],
  fixed: ["Adaptation off", ({ who, took, on }) => `Quality was fixed. The dearest part, ${who}, took ${took}${on}.`],
  pin: ["Pinned", ({ who, took, on }) => `The pin on ${who} left no room: it took ${took}${on}.`],
  bound: ["Bounded", ({ who, took, on }) => `A least quality kept ${who} from dropping: it took ${took}${on}.`],
  unreachable: ["Target out of reach", ({ expected, on }) => `Even the cheapest strategies were expected to take ${expected}${on}.`],
  rate: ["Lowered rate", ({ expected }) => `GORNA had settled on a frame every ${expected}, and planned for that.`],
  planned: ["Expected", ({ expected, on }) => `GORNA predicted ${expected}${on}, and did not drop far enough.`],
  trial: ["Trial", (miss) => `${overran(miss)}, while it was being tried to learn its cost.`],
  unpriced: ["No prediction yet", ({ who, took, on }) => `${who} took ${took}${on}, before GORNA had a price for it.`],
  "first-use": ["First use", (miss) => `${overran(miss)}, the first time that it ran.`],
  switch: ["Switch", (miss) => `${overran(miss)}, in the frame that switched to it.`],
  "catch-up": ["Catching up", (miss) => `${overran(miss)}, with extra steps after a late frame.`],
  overrun: ["Overrun", (miss) => `${overran(miss)}.`],
  slowdown: ["Machine slowed", ({ took, expected, on }) =>
    `All the larger agents ran slow together: ${took}${on} against ${expected} predicted.`],
  hitch: ["Hitch outside the agents", ({ took, expected, on }) =>
    `The host or the system took ${took}${on}, where ${expected} is usual.`],
  margin: ["Thin margin", ({ who, took, expected, on }) =>
    `The plan all but filled the frame. Most over was ${who}: ${took}${on} against ${expected}.`],
  unknown: ["Unknown", () => "The log does not say how the frame's time was spent."],
};

const overran = ({ who, took, expected, on }) => `${who} took ${took}${on} against ${expected} predicted`;
const labelOf = (miss) => CAUSES[miss.cause][0];

function sentenceOf(miss) {
  return CAUSES[miss.cause][1]({
    who: miss.culprit ? `${miss.culprit.agent.name} (${miss.culprit.name})` : "the time outside the agents",
    took: formatMs(miss.took),
    expected: formatMs(miss.expected),
    on: miss.processor && ` on the ${miss.processor}`,
  });
}
