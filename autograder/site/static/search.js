// Finds passages, and links to each one. `PAGES` is from search_index.py, and the stemmer is Sphinx's.
(() => {
  "use strict";

  const MOST_HITS = 50;
  const EXCERPT = { before: 70, length: 240 };
  const SHORTEST_BEGINNING = 4; // letters, from which the beginning of a word finds it too
  // What a passage scores. Each term's first two occurrences in it score 1 each as well.
  const POINTS = { wholePhrase: 4, termInHeading: 2, isAHeading: 2 };
  const WORD = /([\p{L}\p{N}]+)/u;
  const stemmer = new Stemmer();
  const stems = new Map();

  function stem(word) {
    if (!stems.has(word)) {
      const bare = word.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
      const british = bare.replace(/iz(?=e|ing|ation)/, "is");
      stems.set(word, stemmer.stemWord(british));
    }
    return stems.get(word);
  }

  const wordsOf = (text) => text.split(WORD).filter((piece) => WORD.test(piece));

  /** Words such as "the" count only if there are no others. */
  function termsOf(query) {
    const words = wordsOf(query);
    const telling = words.filter((word) => !stopwords.has(word.toLowerCase()));
    return (telling.length ? telling : words).map(stem);
  }

  function matches(found, term) {
    return found === term || (term.length >= SHORTEST_BEGINNING && found.startsWith(term));
  }

  /** Zero unless every term is in the passage or its heading, and one at least in the passage. */
  function score(terms, text, heading) {
    const own = wordsOf(text).map(stem);
    const above = wordsOf(heading).map(stem);
    const count = (among, term) => among.filter((found) => matches(found, term)).length;
    if (!terms.some((term) => count(own, term))) return 0;
    if (!terms.every((term) => count(own, term) || count(above, term))) return 0;
    let total = 0;
    if (` ${own.join(" ")} `.includes(` ${terms.join(" ")} `)) total += POINTS.wholePhrase;
    if (text === heading) total += POINTS.isAHeading;
    for (const term of terms) {
      total += Math.min(count(own, term), 2);
      if (count(above, term)) total += POINTS.termInHeading;
    }
    return total;
  }

  function find(terms) {
    const hits = [];
    for (const { address, passages } of PAGES) {
      const title = passages[0][2];
      let heading = title;
      for (const [id, isHeading, text] of passages) {
        if (isHeading) heading = text;
        const points = score(terms, text, heading);
        const place = heading === title ? title : `${title} › ${heading}`;
        if (points) hits.push({ address, id, place, text, isHeading, points });
      }
    }
    return hits.sort((a, b) => b.points - a.points); // equals stay in the order of the course
  }

  /** The text round this position, cut between words. */
  function wordsAround(position, text) {
    let start = 0;
    if (position > EXCERPT.before) {
      start = Math.min(text.indexOf(" ", position - EXCERPT.before) + 1, position);
    }
    const end = text.indexOf(" ", start + EXCERPT.length);
    const words = end < 0 ? text.slice(start) : `${text.slice(start, end)} …`;
    return start ? `… ${words}` : words;
  }

  /** A paragraph with the part of the text where its first hit is, and each hit marked. */
  function excerpt(text, terms) {
    const isHit = (piece) => WORD.test(piece) && terms.some((term) => matches(stem(piece), term));
    const first = text.indexOf(text.split(WORD).find(isHit));
    const paragraph = document.createElement("p");
    for (const piece of wordsAround(first, text).split(WORD)) {
      paragraph.append(isHit(piece) ? element("mark", { textContent: piece }) : piece);
    }
    return paragraph;
  }

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function summary(count) {
    if (!count) return "Nothing was found. Try fewer words, or other ones.";
    if (count > MOST_HITS) return `The best ${MOST_HITS} of ${count} passages.`;
    return count === 1 ? "1 passage." : `${count} passages.`;
  }

  const query = new URLSearchParams(location.search).get("q")?.trim();
  if (!query) return;
  const terms = termsOf(query);
  const hits = find(terms);
  document.querySelector(".search-form input").value = query;
  document.getElementById("search-count").textContent = summary(hits.length);
  for (const hit of hits.slice(0, MOST_HITS)) {
    const item = element("li");
    item.append(element("a", { href: `${hit.address}#${hit.id}`, textContent: hit.place }));
    if (!hit.isHeading) item.append(excerpt(hit.text, terms));
    document.getElementById("search-hits").append(item);
  }
})();
