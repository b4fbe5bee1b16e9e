// The time slider. A moment is milliseconds since 1970, or null for now.

import { $, day, element, fill, minute } from "./dom.js";

const BARS = 60;
const REPLAY_STEP_MS = 45;
const THREE_DAYS_MS = 3 * 86_400_000;

/** "latest", "superseded", "forgotten", or "future" for what was not yet true. */
export function standing(memory, moment) {
  if (moment === null) return memory.is_forgotten ? "forgotten" : memory.is_latest ? "latest" : "superseded";
  const hasPassed = (time) => time && Date.parse(time) <= moment;
  if (!hasPassed(memory.valid_from)) return "future";
  // What a caller forgot stays hidden at every moment. What expired was true until then.
  const onlyExpired = memory.forgotten_at === memory.forget_after;
  if (hasPassed(memory.forget_after) || (memory.is_forgotten && !onlyExpired)) return "forgotten";
  return hasPassed(memory.valid_until) ? "superseded" : "latest";
}

export class Timeline {
  moment = null;
  #slider = $("#time");
  #start = Date.now();
  #end = Date.now();
  #timer = null;

  /** `onMove` is called at every step, and `onSettle` once the slider rests. */
  constructor(onMove, onSettle) {
    this.onMove = onMove;
    this.onSettle = onSettle;
    this.#slider.oninput = () => {
      this.#pause();
      this.#moved();
    };
    this.#slider.onchange = onSettle;
    $("#play").onclick = () => (this.#timer === null ? this.#replay() : this.#stop());
  }

  reset() {
    this.#pause();
    this.#slider.value = this.#slider.max;
    this.moment = null;
    this.span([]);
  }

  span(memories) {
    const times = memories.map((memory) => Date.parse(memory.valid_from));
    this.#end = Date.now();
    this.#start = times.reduce((first, time) => Math.min(first, time), this.#end - 1);
    const bars = new Array(BARS).fill(0);
    for (const time of times) {
      bars[Math.min(BARS - 1, Math.floor(((time - this.#start) / (this.#end - this.#start)) * BARS))] += 1;
    }
    const tallest = Math.max(1, ...bars);
    const bar = (height) => {
      const made = element("i");
      made.style.height = `${Math.sqrt(height / tallest) * 100}%`;
      return made;
    };
    fill($("#density"), bars.map(bar));
    // A reload may stretch the track, which must not change the moment on it.
    if (this.moment === null) return this.#read();
    const share = (this.moment - this.#start) / (this.#end - this.#start);
    this.#slider.value = Math.min(Math.round(share * this.#slider.max), this.#slider.max - 1);
  }

  #read() {
    const share = this.#slider.valueAsNumber / Number(this.#slider.max);
    this.moment = share === 1 ? null : Math.ceil(this.#start + share * (this.#end - this.#start)) + 1;
    const format = this.#end - this.#start < THREE_DAYS_MS ? minute : day;
    $("#moment").value = this.#slider.ariaValueText = this.moment === null ? "Now" : format(this.moment);
  }

  #moved() {
    this.#read();
    this.onMove();
  }

  #replay() {
    if (this.moment === null) this.#slider.value = 0;
    $("#play").textContent = "Pause";
    this.#timer = setInterval(() => {
      this.#slider.stepUp();
      this.#moved();
      if (this.moment === null) this.#stop();
    }, REPLAY_STEP_MS);
  }

  #pause() {
    clearInterval(this.#timer);
    this.#timer = null;
    $("#play").textContent = "Replay";
  }

  #stop() {
    this.#pause();
    this.onSettle();
  }
}
