/**
 * Typed events, each listened to until a signal aborts.
 *
 * @template Events the data of each, by name
 */
export class Emitter {
  #target = new EventTarget();

  /**
   * @template {keyof Events & string} E
   * @param {E} event
   * @param {AbortSignal | undefined} signal
   * @param {(data: Events[E]) => void} listener
   */
  on(event, signal, listener) {
    this.#target.addEventListener(event, (e) => listener(/** @type {CustomEvent} */ (e).detail), { signal });
  }

  /**
   * @template {keyof Events & string} E
   * @param {E} event
   * @param {Events[E]} [detail]
   */
  emit(event, detail) {
    this.#target.dispatchEvent(new CustomEvent(event, { detail }));
  }
}
