// Two rows of tabs, modes and games. Changing one keeps the other.

import { link } from "./api.js";
import { fill, h } from "./dom.js";
import { params } from "./url.js";

const MODES = {
  arena: "Arena",
  play: "Play",
  benchmarks: "Benchmarks",
  ladder: "Ladder",
  traces: "Traces",
};
const needsGame = (mode) => mode === "arena" || mode === "play";

function address(mode, game, kept = {}) {
  if (!needsGame(mode)) return link(`/${mode}`, { ...kept, game: game?.id });
  return mode === "play" ? `/${game.id}/play` : `/${game.id}`;
}

const tab = (href, title, current) => h("a", { href, "aria-current": current && "page" }, title);

export function navigation(games, mode, pathGame) {
  function draw() {
    const game = pathGame ?? games.find((each) => each.id === params().game);
    const shown = mode in MODES ? mode : "arena";
    const modes = Object.entries(MODES).map(([each, title]) =>
      tab(address(each, game ?? (needsGame(each) ? games[0] : null)), title, each === mode),
    );
    fill(document.getElementById("modes"), modes);
    const row = fill(
      document.getElementById("games"),
      !needsGame(shown) && tab(address(shown, null, params()), "All games", !game),
      games.map((each) => tab(address(shown, each, params()), each.title, each === game)),
    );
    row.scrollLeft = (row.querySelector("[aria-current]")?.offsetLeft ?? 0) - row.clientWidth / 2;
    const parts = [game?.title, MODES[mode] ?? "Replay", "Decision Arcade"];
    document.title = parts.filter(Boolean).join(" · ");
  }
  draw();
  addEventListener("paramschange", draw);
}
