// One live game: asks the server for each step, and tells its `view` what to show.

import { get, post } from "../../lib/api.js";
import { sleep } from "../../lib/dom.js";

export const HUMAN = "human";
const BEAT_MS = 800;
const PERSON_MS = 160;
const WEIGHING = 0.45;
const TYPE_AHEAD = 2;

export class Table {
  running = false;
  speed = 1;
  /** The key that a person holds down, which a running clock plays on every tick. */
  held = null;
  #steps = 0;
  #wishes = [];
  #busy = false;
  #closed = false;

  constructor(game, renderer, snapshot, view) {
    Object.assign(this, { game, renderer, snapshot, view });
    this.url = `/api/${game.id}/${game.path}/${snapshot.game_id}`;
    this.seated = snapshot.players.includes(HUMAN);
    this.ticking = snapshot.clock !== "wait";
  }

  get player() {
    return this.snapshot.players[this.snapshot.seat];
  }

  get personToMove() {
    return !this.snapshot.over && this.player === HUMAN;
  }

  /** Whether only a person's keys move the game, so that Step and Pause have nothing to do. */
  get manual() {
    return !this.ticking && this.snapshot.players.every((player) => player === HUMAN);
  }

  candidates() {
    return get(`${this.url}/candidates`);
  }

  run(running) {
    this.running = running && !this.snapshot.over;
    this.view.transport(this);
    this.#drive();
  }

  stepOnce() {
    this.#steps = 1;
    this.run(false);
  }

  /** A person's key. One that is not on offer when its turn comes is dropped. */
  wish(key) {
    if (!key || !this.personToMove || this.#wishes.length >= TYPE_AHEAD) return;
    if (this.#busy && this.game.seats > 1) return;
    this.#wishes = this.ticking ? [key] : [...this.#wishes, key];
    this.run(true);
  }

  close() {
    this.#closed = true;
    if (!this.snapshot.over) post(`${this.url}/close`, {}, { keepalive: true }).catch(() => {});
  }

  #offered(key) {
    const { keys } = this.snapshot;
    return keys.includes(key) ? key : key && this.renderer.resolve?.(key, keys);
  }

  /** The body of the next step, or null while the game waits for someone. */
  #next() {
    if (this.snapshot.over || this.#closed) return null;
    const due = this.running || this.#steps > 0;
    this.#steps = 0;
    if (!this.personToMove) return due ? {} : null;
    const action = this.#offered(this.#wishes.shift() ?? (this.ticking && due && this.held));
    if (action) return { action };
    if (this.ticking) return due ? { action: this.game.idle_action } : null;
    if (this.#wishes.length) return this.#next();
    return due && this.game.tick_seconds && this.snapshot.keys.length === 1 ? {} : null;
  }

  async #drive() {
    if (this.#busy) return;
    this.#busy = true;
    try {
      for (let body; (body = this.#next());) await this.#step(body);
    } catch (error) {
      this.running = false;
      if (!this.#closed) this.view.failed(error);
    }
    this.#busy = false;
    if (this.snapshot.over) this.running = false;
    if (!this.#closed) this.view.transport(this);
  }

  async #step(body) {
    const started = performance.now();
    const tick = this.game.tick_seconds * 1000;
    const byHand = "action" in body && !this.ticking;
    const beat = byHand ? PERSON_MS : (tick || BEAT_MS) / this.speed;
    const request = post(`${this.url}/step`, body);
    if (!this.personToMove) this.view.thinking(this, request);
    const { move, ...after } = await request;
    if (this.#closed) return;
    this.view.decided(this, move);
    // A board game holds still for a moment, with the probabilities drawn on it.
    const weighs = !tick && !byHand;
    if (weighs) await sleep(beat * WEIGHING);
    if (this.#closed) return;
    this.snapshot = after;
    const ms = weighs ? beat * (1 - WEIGHING) : beat * (1 + move.lag);
    this.view.moved(this, move, ms);
    if (this.running && !byHand && !(weighs && this.personToMove)) {
      await sleep(weighs ? ms : ms - (performance.now() - started));
    }
  }
}
