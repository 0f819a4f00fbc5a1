// Every page is this shell: it draws the navigation and hands <main> to one module in pages/.

import { get } from "./lib/api.js";
import { navigation } from "./lib/navigation.js";
import { load } from "./lib/states.js";
import { watchTips } from "./lib/tips.js";

const [first, second] = location.pathname.split("/").filter(Boolean).map(decodeURIComponent);
const main = document.getElementById("page");

watchTips();
load(main, async () => {
  const games = await get("/api/games");
  const game = games.find((each) => each.id === first.toLowerCase());
  const mode = game ? (second ?? "arena") : first;
  navigation(games, mode, game);
  const page = await import(`./pages/${mode}.js`);
  return page.render({ games, game, id: second });
});
