import {
  at,
  board,
  box,
  colour,
  fill,
  label,
  range,
  slideIn,
  svg,
  tappable,
} from "/static/lib/draw.js";

const [WIDTH, HEIGHT] = [540, 540];
const MIDDLE = HEIGHT / 2;
const [LANE, CARD, STRIP, PILE] = [WIDTH / 3, 156, 36, 150];
const [HAND_CARD, HAND_HEIGHT] = [82, 58];
const THEATERS = { air: "#d5e8f5", land: "#dde8c9", sea: "#c3d1f2" };
const SEATS = [colour.blue, colour.red];

export const help = "Tap a card of your hand and then where it goes, or pick from the list.";
export const facts = (state) => [
  ["Battle", state.battle],
  [`Points, to ${state.goal}`, state.points.join(" : ")],
];

const framed = (width, height, attributes) =>
  box(width, height, { stroke: colour.ink, ...attributes });
const ability = (card) => card.ability && svg("title", {}, `${card.name}: ${card.ability}`);
const laneX = (index) => (index + 0.5) * LANE;

function strip(card, strength) {
  const ink = { fill: card ? colour.ink : "#fff" };
  return svg(
    "g",
    {},
    card && ability(card),
    framed(CARD, STRIP, { fill: card ? THEATERS[card.theater] : "#53555e" }),
    label(strength, 21, { x: 18 - CARD / 2, ...ink }),
    label(card?.name ?? "face down", 13, { x: 36 - CARD / 2, "text-anchor": "start", ...ink }),
  );
}

/** A theater's name between its two piles. `towards(seat)` is 1 for the near side, else -1. */
function theater({ name, piles, totals, holder }, { state, before, changed, ms }, towards) {
  const earlier = before?.theaters.find((each) => each.name === name)?.piles;
  const sides = piles.map((pile, seat) => {
    const way = towards(seat);
    const spacing = Math.min(STRIP + 3, (PILE - STRIP) / Math.max(pile.length - 1, 1));
    const cards = pile.map(({ card, strength }, depth) => {
      const shape = strip(state.cards[card], strength);
      if (changed && depth >= earlier?.[seat].length)
        slideIn(shape, 0, way * 70, Math.min(ms, 300));
      return svg("g", { transform: at(0, way * (56 + depth * spacing)) }, shape);
    });
    const holds = holder === seat;
    const total = svg(
      "g",
      { transform: at(CARD / 2 - 20, way * 14) },
      framed(40, 28, { fill: holds ? SEATS[seat] : "#fff" }),
      label(totals[seat], 17, { fill: holds ? "#fff" : SEATS[seat] }),
    );
    return [cards, total];
  });
  const title = label(name.toUpperCase(), 19, { x: -20, "letter-spacing": 3 });
  return [
    framed(LANE - 12, 2 * PILE + 88, { fill: THEATERS[name], opacity: 0.3, stroke: null }),
    framed(CARD, 56, { fill: THEATERS[name] }),
    title,
    sides,
  ];
}

function heldCard(card, seat, stroke) {
  if (!card) return framed(HAND_CARD, HAND_HEIGHT - 22, { fill: SEATS[seat], opacity: 0.85 });
  return [
    ability(card),
    framed(HAND_CARD, HAND_HEIGHT, {
      fill: THEATERS[card.theater],
      ...(stroke && { stroke, "stroke-width": 4 }),
    }),
    label(`${card.theater} ${card.strength}`, 17, { y: -10 }),
    label(card.name, card.name.length > 12 ? 9.5 : 11, { y: 13, "font-weight": 500 }),
  ];
}

function lastBattle({ previous, theaters }) {
  const fresh = theaters.every(({ piles }) => piles.every((pile) => !pile.length));
  if (!previous || !fresh) return null;
  const how = previous.withdrawn ? "by withdrawal" : "on the table";
  const text = `${["Blue", "Red"][previous.winner]} took the last battle ${how}: +${previous.points}`;
  const banner = [framed(380, 36, { fill: colour.ink }), label(text, 15, { fill: "#fff" })];
  return svg("g", { transform: at(WIDTH / 2, MIDDLE - 110) }, banner);
}

export function mount(root, play) {
  const picture = board(root, WIDTH, HEIGHT);

  function draw(view, selected) {
    const { state, options, chosen, playable, side } = view;
    const towards = (seat) => (seat === side ? 1 : -1);
    const offered = options.map(({ key }) => key);
    // The public state has no hands: the cards that may be played are the mover's hand.
    const shown = [...new Set(offered.map((key) => key.split("-")[0]))]
      .filter((id) => id in state.cards)
      .sort();

    const hands = state.hands.map((size, seat) => {
      const spacing = Math.min(HAND_CARD + 6, (WIDTH - HAND_CARD - 16) / Math.max(size - 1, 1));
      return range(size).map((index) => {
        const id = seat === state.seat ? shown[index] : undefined;
        const picked = id && (id === selected || chosen?.startsWith(`${id}-`));
        const transform = at(
          WIDTH / 2 + (index - (size - 1) / 2) * spacing,
          MIDDLE + towards(seat) * (MIDDLE - 38),
        );
        const tap = playable && id && (() => draw({ ...view, changed: false }, id));
        return svg(
          "g",
          { transform, "data-card": id, ...tappable(tap) },
          heldCard(state.cards[id], seat, picked && colour.orange),
        );
      });
    });

    const target = (name, suffix, text, x) => {
      const key = `${selected}-${name}${suffix}`;
      const shapes = [framed(76, 40, { fill: suffix ? "#fff" : colour.orange }), label(text, 13)];
      const attributes = {
        transform: at(x, PILE + 18),
        "data-key": key,
        ...tappable(() => play(key)),
      };
      return offered.includes(key) && svg("g", attributes, shapes);
    };
    const lanes = state.theaters.map((each, index) =>
      svg(
        "g",
        { transform: at(laneX(index), MIDDLE) },
        theater(each, view, towards),
        target(each.name, "", "face up", -40),
        target(each.name, "-down", "face down", 40),
      ),
    );
    fill(picture, lanes, hands, lastBattle(state));
  }
  return (view) => draw(view, null);
}
