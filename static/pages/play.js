// /<game>/play: watch one player think, or play yourself.

import { get, post } from "../lib/api.js";
import { rendererOf } from "../lib/board.js";
import {
  button,
  clockPicker,
  controlPicker,
  CONTROLS,
  field,
  heading,
  seedInput,
  select,
  speedPicker,
} from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { caveats, gameNotes, manual } from "../lib/game-notes.js";
import { oneOf, params, setParams } from "../lib/url.js";
import { listenForKeys, watchBrowsing } from "./play/keyboard.js";
import { Screen } from "./play/screen.js";
import { HUMAN, Table } from "./play/table.js";

function playerChoices(models) {
  const text = ({ label, available, reason, needs_download, paid }) => {
    if (!available) return `${label}: ${reason}`;
    if (paid) return `${label} (paid)`;
    return needs_download ? `${label} (downloads first)` : label;
  };
  const choices = models.map((each) => ({
    value: each.id,
    text: text(each),
    disabled: !each.available,
  }));
  return [{ value: HUMAN, text: "You" }, ...choices.sort((a, b) => a.disabled - b.disabled)];
}

export async function render({ game }) {
  const [models, renderer] = await Promise.all([get(`/api/${game.id}/models`), rendererOf(game)]);
  const seats = game.seats === 1 ? ["model"] : ["white", "black"];
  const usual = models.find((model) => model.default)?.id ?? HUMAN;
  const settings = {
    ...Object.fromEntries(seats.map((seat) => [seat, params()[seat] ?? usual])),
    seed: Number(params().seed ?? 0),
    control: oneOf("control", CONTROLS, "hinted"),
    ...(game.tick_seconds && { clock: params().clock ?? "wait" }),
  };
  let table, speed;
  let deals = 0;
  const personSeated = () => seats.some((seat) => settings[seat] === HUMAN);
  const browsing = watchBrowsing();

  function run(running) {
    setParams({ auto: running && !table?.seated ? 1 : null });
    table?.run(running);
    if (running && table?.seated) screen.focus();
  }

  const toggle = button("Auto-play", () => run(!table?.running));
  const step = button("Step", () => (run(false), table?.stepOnce()), "button.quiet");
  const pace = speedPicker((value) => {
    speed = value;
    if (table) table.speed = speed;
  });
  const restart = button("Restart", () => change({}), "button.quiet");
  const invitation = button("Play it yourself", takeSeat, "button.quiet");
  const notes = h("div.stack");
  const screen = new Screen(game, renderer, {
    transport: h("footer.transport", {}, toggle, step, restart, pace),
    play: (key) => table?.wish(key),
    onTransport({ running, manual, snapshot }) {
      toggle.textContent = running && !manual ? "Pause" : "Auto-play";
      toggle.disabled = step.disabled = manual || snapshot.over;
    },
  });

  async function deal(auto) {
    const mine = ++deals;
    table?.close();
    table = null;
    invitation.hidden = personSeated();
    const seated = models.filter((model) => seats.some((seat) => settings[seat] === model.id));
    fill(notes, gameNotes(game, settings.control, seated), caveats(seated));
    const snapshot = await post(`/api/${game.id}/${game.path}`, settings);
    const dealt = new Table(game, renderer, snapshot, screen);
    if (mine !== deals) return dealt.close();
    table = Object.assign(dealt, { speed });
    await screen.opened(dealt);
    // A link alone never spends money.
    const paid = seated.some((model) => model.paid);
    dealt.run(!paid && (dealt.seated ? !dealt.ticking : auto));
  }

  function change(changes) {
    setParams({ ...Object.assign(settings, changes), auto: null });
    deal(false).catch((error) => screen.failed(error));
    // Otherwise a person's first arrow key would change the setting again.
    if (personSeated() && !browsing()) screen.focus();
  }

  const pickers = seats.map((seat, index) => {
    const picker = select(seat, playerChoices(models), settings[seat], (value) =>
      change({ [seat]: value }),
    );
    return field(game.seats === 1 ? "Player" : game.seat_names[index], picker);
  });
  function takeSeat() {
    pickers[0].control.value = HUMAN;
    change({ [seats[0]]: HUMAN });
    screen.focus();
  }
  const toolbar = h(
    "div.toolbar",
    {},
    pickers,
    controlPicker(settings.control, (control) => change({ control })),
    field(
      "Seed",
      seedInput(settings.seed, (seed) => change({ seed })),
    ),
    clockPicker(game, settings.clock, (clock) => change({ clock })),
    invitation,
  );

  listenForKeys(renderer.keys ?? {}, () => table);
  addEventListener("pagehide", () => table?.close());
  addEventListener("pageshow", (event) => event.persisted && change({}));
  await deal(params().auto === "1").catch((error) => screen.failed(error));
  return [heading("Play", game.title, toolbar), notes, screen.element, manual(game)];
}
