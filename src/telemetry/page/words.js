// Numbers as text, and text as elements. Nothing from the log is ever parsed as markup.

const byId = (id) => document.getElementById(id);

// A child that is a string becomes a text node.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// A bar across a cell. Each piece is [class, from, to], in shares of its width.
function meter(...pieces) {
  const percent = (share) => 100 * clamp(share, 0, 1);
  return element("span", "meter", ...pieces.map(([className, from, to = from]) => {
    const piece = element("i", className);
    piece.style.left = `${percent(from)}%`;
    piece.style.width = `${percent(to) - percent(from)}%`;
    return piece;
  }));
}

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const formatCount = (count) => count.toLocaleString("en");
const formatCounted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatMs = (ms) => `${formatAmount(ms)} ms`;

// To about three digits.
function formatAmount(amount) {
  if (amount >= 99.95) return formatCount(Math.round(amount));
  return amount === 0 ? "0" : amount.toFixed(amount >= 9.995 ? 1 : amount >= 0.0995 ? 2 : 3);
}

function formatShare(share) {
  if (share > 0 && share < 0.0001) return "<0.01%";
  return `${share === 0 ? 0 : (100 * share).toFixed(share < 0.01 ? 2 : share < 0.1 ? 1 : 0)}%`;
}

// As 1:02:03.45, or 2:03.45 in the first hour.
function formatClock(seconds, decimals = 2) {
  const rounded = Number(seconds.toFixed(decimals));
  const minutes = Math.floor(rounded / 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals > 0 ? decimals + 3 : 2, "0");
  return minutes < 60 ? `${minutes}:${rest}`
                      : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}
