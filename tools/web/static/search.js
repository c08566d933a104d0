// Searches PAGES, from search-index.js. It matches text and not whole words, as Chinese needs.
const IN_TITLE = 40, IN_HEADING = 6, AS_PHRASE = 3;
const SNIPPET_BEFORE = 60, SNIPPET_LENGTH = 220;

// A word as a pattern: "trees" finds "tree", "pruned" finds "pruning", "kdtree" finds "kd-tree".
function pattern(word) {
  if (/\p{sc=Han}/u.test(word)) return word;
  const stem = word.replace(/(?<=[a-z]{4})(ing|ies|ed|es|[ey])$|(?<=[a-z]{2}[^s])s$/, "");
  const end = word.length < 3 ? "(?![a-z])" : "[a-z]*";
  const letters = [...stem].join("-?");
  const eitherSpelling = letters.replaceAll("o-?r", "ou?-?r").replaceAll("i-?z", "i[sz]");
  return "(?<![a-z])" + eitherSpelling + end;
}

const count = (text, regex) => text.match(regex)?.length ?? 0;

function search(words) {
  const each = words.map((word) => new RegExp(pattern(word), "giu"));
  const phrase = new RegExp(words.map(pattern).join("[-\\s_.]*"), "giu");
  const hits = (text) =>
    AS_PHRASE * count(text, phrase) + Math.min(...each.map((word) => count(text, word)));
  const scoreOf = (section) =>
    IN_HEADING * Math.sign(hits(section.heading)) + Math.log2(1 + hits(section.text));

  const results = [];
  for (const page of PAGES) {
    const texts = page.sections.flatMap((section) => [section.heading, section.text]);
    const uses = hits([page.title, ...texts].join(" "));
    if (!uses) continue;
    // Of two titles that hold the words, the one with less else in it is more about them.
    const titleShare = (page.title.match(phrase)?.[0].length ?? 0) / page.title.length;
    const inTitle = IN_TITLE * (Math.sign(hits(page.title)) + titleShare);
    const best = page.sections.reduce((a, b) => (scoreOf(b) > scoreOf(a) ? b : a));
    const score = page.weight * (inTitle + scoreOf(best) + Math.log2(1 + uses));
    results.push({ page, section: best, score, phrase, each, fromTop: inTitle > 0 });
  }
  return results.sort((a, b) => b.score - a.score);
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function snippet(text, phrase, each) {
  const any = new RegExp(`(${each.map((word) => word.source).join("|")})`, "iu");
  const found = text.search(phrase) >= 0 ? text.search(phrase) : text.search(any);
  const start = Math.max(0, found - SNIPPET_BEFORE);
  let quote = text.slice(start, start + SNIPPET_LENGTH);
  if (start > 0) quote = "…" + quote.replace(/^[a-z]*/i, "");
  if (start + SNIPPET_LENGTH < text.length) quote = quote.replace(/[a-z]*$/i, "") + "…";
  return quote.split(any).map((part, i) => (i % 2 ? element("mark", {}, part) : part));
}

function entry({ page, section, phrase, each, fromTop }) {
  const inside = section.id && !fromTop;
  const href = inside ? `${page.address}#${section.id}` : page.address;
  const link = element("a", { href }, inside ? `${page.title} › ${section.heading}` : page.title);
  return element("li", {}, link, element("p", {}, ...snippet(section.text, phrase, each)));
}

const query = new URLSearchParams(location.search).get("q") ?? "";
document.querySelector("[name=q]").value = query;
const typed = query.replace(/[！-～]/g, (wide) => wide.normalize("NFKC")).toLowerCase();
const words = typed.match(/\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? [];
if (query.trim()) {
  let results = words.length ? search(words) : [];
  if (words.length && !results.length) { // several Chinese words may be typed without a space
    const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
    results = search(words.flatMap((word) => [...segmenter.segment(word)].map((s) => s.segment)));
  }
  const tally = document.getElementById("tally");
  const { found, nothing } = tally.dataset;
  tally.textContent = results.length ? found.replace("{count}", results.length) : nothing;
  document.getElementById("results").append(...results.map(entry));
}
