// Steps through the games that tourney/ui/html/replay.py worked out. It knows no rules.

const byId = (id) => document.getElementById(id);
const games = JSON.parse(byId("games").textContent);
const player = byId("player");
const STEP_TIME = 900; // milliseconds, at the usual speed
const STORY_LINES = 60;
let game, view, index, timer;
let covered = [];

const unpack = (at) => (Array.isArray(game.pool[at]) ? game.pool[at].map(unpack) : game.pool[at]);
const stepTime = () => STEP_TIME / byId("speed").value;
const atEnd = () => index === view.steps.length - 1;
/** A seat may not have seen that step, and then gets the last one before it. */
const indexOf = (step) => Math.max(0, view.steps.findLastIndex((seen) => seen <= step));

function wordsAt(at) {
  const [kind, rule, chapter, sentence, decision, printed, fault, forfeited] = unpack(view.words[at]);
  return { kind, rule, chapter, sentence, decision, printed, fault, forfeited };
}

function spans(sentence) {
  return sentence.map(([text, role]) => make("span", typeof role === "number" ? `who seat-${role}` : role, text));
}

function button(className, onclick, ...children) {
  return Object.assign(make("button", className, ...children), { type: "button", onclick });
}

function show(to) {
  to = Math.max(0, Math.min(view.steps.length - 1, to));
  const glides = Math.abs(to - index) === 1 && !matchMedia("(prefers-reduced-motion)").matches;
  const table = byId("table");
  const before = glides && placesOf(table);
  index = to;
  const words = wordsAt(index);
  drawBoard(table, unpack(view.boards[index]), game.names.length, (seat) => nameplate(seat, words));
  table.dataset.event = "";
  covered = glides ? moveCards(before, placesOf(table), covered, Math.min(450, 0.8 * stepTime())) : [];
  table.dataset.event = words.kind;
  table.classList.toggle("over", atEnd());
  if (atEnd()) pause();
  showBanner(table.querySelector(".centre"));
  byId("now").replaceChildren(make("span", "", ...spans(words.sentence)));
  byId("details").replaceChildren(...details(words).filter(Boolean));
  showStory();
  byId("slider").value = view.steps[index];
  byId("count").textContent = `Step ${view.steps[index]} of ${game.length}`;
  byId("link").href = address();
  byId("link").textContent = "Link";
}

function nameplate(seat, words) {
  const rank = atEnd() && game.ranks?.[seat];
  return [
    make("span", "number", String(seat)),
    Object.assign(make("span", "who", game.names[seat]), { title: game.names[seat] }),
    words.forfeited.includes(seat) && make("span", "tag fault", "forfeited"),
    rank === 1 && make("span", "tag winner", "1st"),
  ];
}

function showBanner(centre) {
  if (atEnd()) centre.append(make("div", game.sheet ? "banner" : "banner fault", game.outcome[0]));
  else if (index === 0 && !timer) centre.append(button("banner watch", actions.play, "Watch the game"));
}

function details({ rule, decision, printed, fault }) {
  const part = (title, ...content) => make("section", "", make("h2", "", title), ...content);
  const outcome = game.outcome.map((line) => make("p", "", line));
  return [
    atEnd() && game.sheet && part("Result", ...outcome, scoresheet(game.sheet)),
    fault && part("Fault", make("pre", "fault", fault)),
    decision.length && part("Decision", make("p", "", ...spans(decision))),
    printed && part("The bot printed", make("pre", "", printed)),
    rule && part(`Rule ${rule}`, make("p", "rule", game.rules[rule])),
  ];
}

function scoresheet({ key, rows, totals }) {
  const line = (className) => (cells) => make("tr", className, ...cells.map((cell) => make("td", "", cell)));
  const names = game.names.map((name, seat) => make("th", `who seat-${seat}`, name));
  const heading = make("tr", "", make("th"), ...names);
  return make("table", "", make("caption", "", key), heading, ...rows.map(line("")), ...totals.map(line("total")));
}

function showStory() {
  const lines = [];
  for (let at = index; at >= Math.max(0, index - STORY_LINES); at--) {
    const { sentence, chapter } = wordsAt(at);
    const number = make("span", "step", String(view.steps[at]));
    const line = button("", () => go(at), number, make("span", "", ...spans(sentence)));
    lines.push(make("li", chapter ? "chapter" : "", line));
  }
  byId("story").replaceChildren(...lines);
  byId("story").scrollTop = 0;
}

function address() {
  const parts = [games.length > 1 && `game=${game.id}`, `step=${view.steps[index]}`];
  return `#${[...parts, view.seat !== null && `seat=${view.seat}`].filter(Boolean).join("&")}`;
}

let remembering;
/** Browsers limit how often the address may change, and a mail program may forbid it. */
function remember() {
  clearTimeout(remembering);
  remembering = setTimeout(() => {
    try {
      history.replaceState(null, "", address());
    } catch {}
  }, 40);
}

function go(to) {
  pause();
  show(to);
  remember();
}

function pause() {
  if (timer) remember();
  timer = clearTimeout(timer);
  player.classList.remove("playing");
}

function playOn() {
  timer = setTimeout(playOn, stepTime());
  player.classList.add("playing");
  show(atEnd() ? 0 : index + 1);
}

function lookFrom(chosen, step = view.steps[index]) {
  view = chosen;
  [...byId("views").children].forEach((each, at) => each.setAttribute("aria-pressed", game.views[at] === view));
  index = indexOf(step);
  show(index);
}

function changeView(chosen) {
  lookFrom(chosen);
  remember();
}

const actions = {
  start: () => go(0),
  end: () => go(Infinity),
  next: () => go(index + 1),
  previous: () => go(index - 1),
  nextTurn: () => go(indexOf(view.turns.find((step) => step > view.steps[index]) ?? Infinity)),
  previousTurn: () => go(indexOf(view.turns.findLast((step) => step < view.steps[index]) ?? 0)),
  fault: () => game.faults.length && go(indexOf(game.faults.find((step) => step > view.steps[index]) ?? game.faults[0])),
  view: () => changeView(game.views[(game.views.indexOf(view) + 1) % game.views.length]),
  play: () => (timer ? pause() : playOn()),
};
const KEYS = {
  arrowright: "next", arrowleft: "previous", arrowdown: "nextTurn", arrowup: "previousTurn",
  home: "start", end: "end", " ": "play", a: "play", v: "view", f: "fault",
};

function showGame() {
  const heading = player.querySelector("h1")?.textContent;
  byId("views").hidden = game.views.length < 2 && !heading;
  byId("about").textContent = [heading !== game.title && game.title, game.names.join(" vs ")].filter(Boolean).join(": ");
  byId("slider").max = game.length;
  byId("views").replaceChildren(
    ...game.views.map((each) => {
      const name = each.seat === null ? "All cards" : game.names[each.seat];
      return button(`seat-${each.seat}`, () => changeView(each), name);
    }),
  );
  byId("faults").replaceChildren(
    ...game.faults.map((step) => {
      const flag = Object.assign(button("", () => go(indexOf(step))), { title: `A fault at step ${step}` });
      flag.style.left = `${(100 * (step - 1)) / Math.max(1, game.length - 1)}%`;
      return flag;
    }),
  );
  const legend = unpack(game.legend).map(([card, meaning]) => {
    const [name, faceDown, label, mark] = card;
    const title = make("b", "", mark || (faceDown ? "face down" : name) || label);
    return make("li", "", drawCard(card), make("span", "", title, meaning));
  });
  byId("legend").replaceChildren(make("p", "", game.scoring), make("ul", "", ...legend));
  for (const link of document.querySelectorAll("[data-replay]")) {
    link.classList.toggle("shown", link.dataset.replay === String(game.id));
  }
}

/** An address such as #game=7&step=57&seat=1, of which any part may be left out. */
function follow(hash) {
  const asked = new URLSearchParams(hash.slice(1));
  pause();
  game = games.find((each) => String(each.id) === asked.get("game")) ?? games[0];
  showGame();
  const chosen = game.views.find((each) => each.seat !== null && String(each.seat) === asked.get("seat"));
  lookFrom(chosen ?? game.views[0], Number(asked.get("step")) || game.start || 1);
  if (asked.has("game")) player.scrollIntoView();
}

addEventListener("hashchange", () => follow(location.hash));
for (const link of document.querySelectorAll("[data-replay]")) link.onclick = () => follow(link.hash);
for (const each of player.querySelectorAll("[data-do]")) each.onclick = actions[each.dataset.do];
byId("slider").oninput = (event) => go(indexOf(Number(event.target.value)));
byId("link").onclick = (event) => {
  event.preventDefault();
  go(index);
  const link = byId("link");
  const showIt = () => prompt("A link to this step:", link.href);
  navigator.clipboard?.writeText(link.href).then(() => (link.textContent = "Copied"), showIt) ?? showIt();
};
player.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
addEventListener("keydown", (event) => {
  const action = actions[KEYS[event.key.toLowerCase()]];
  const { top, bottom } = player.getBoundingClientRect();
  const inSight = top < innerHeight / 2 && bottom > innerHeight / 4; // or else the keys scroll the page
  const taken = event.target.matches(event.key === " " ? "select, button, summary" : "select");
  if (!action || !inSight || taken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
player.hidden = false;
follow(location.hash);
