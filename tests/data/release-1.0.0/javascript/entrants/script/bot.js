// A bot for Trashed. `tourney rules trashed` lists the actions, and all that a view holds.
// Standard output is for replies, so print with console.error.

const WISHES = ["stop", "stash nanners", "stash pie", "stash feesh", "draw 2", "take"];

function act(view) {
  return WISHES.find((action) => view.legal.includes(action)) ?? choose(view.legal);
}

// Chance comes from the game's seed, not Math.random, so that its games can be played again.
let state = 0;

function choose(items) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return items[Math.floor((state / 2 ** 32) * items.length)];
}

// Each message gets exactly one reply.
function reply(message) {
  switch (message.type) {
    case "hello":
      return { protocol: 1, games: ["trashed"], description: "Plays safe." };
    case "start":
      state = parseInt(message.seed.slice(0, 8), 16);
      return {};
    case "act":
      return { action: act(message.view) };
    default:
      return {};
  }
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(reply(JSON.parse(line)))));
