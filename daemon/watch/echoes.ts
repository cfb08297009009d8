// Ends the loop of rounds that a writer starts which no tracer sees, without taking a person who types for one.

import type { RootPath } from "../../compiler-db/queries/disk.ts";

interface Streak {
  /** How many whole rounds in a row it has changed in. */
  length: number;
  round: number;
  isEcho: boolean;
}

/** Such a writer, as a step or a shell, runs in every round. So a suspect is a path that changes in the first already. */
const LIMITS = { likely: 2, suspect: 5, other: 20 } as const;

export class Echoes {
  readonly #streaks = new Map<RootPath, Streak>();
  /** Since the watch was last idle: what changed while nothing ran, and what else changed in the first whole round. */
  readonly #saved = new Set<RootPath>();
  readonly #suspects = new Set<RootPath>();
  #round = 0;
  #idleRound = 0;

  /** For a round that was not cut short. */
  endRound(): void {
    for (const [path, { round }] of this.#streaks) if (round < this.#round) this.#streaks.delete(path);
    this.#round += 1;
  }

  noteIdle(): void {
    this.#saved.clear();
    this.#suspects.clear();
    this.#idleRound = this.#round;
  }

  noteSave(path: RootPath): void {
    this.#saved.add(path);
    this.#suspects.delete(path);
    this.#streaks.delete(path);
  }

  /** It has changed during the whole round that has just ended. */
  noteChange(path: RootPath): void {
    if (this.#round <= this.#idleRound + 1 && !this.#saved.has(path)) this.#suspects.add(path);
    const streak = this.#streaks.get(path) ?? { length: 0, round: -1, isEcho: false };
    if (streak.round !== this.#round) streak.length += 1;
    streak.round = this.#round;
    this.#streaks.set(path, streak);
  }

  mayBeEcho(path: RootPath): boolean {
    return this.#streaks.has(path) && !this.#saved.has(path);
  }

  /** `echo` comes once for a streak, and `silent` after it. `isLikely`: it is no code, and the suite has such a writer. */
  judge(path: RootPath, isLikely: boolean): "change" | "echo" | "silent" {
    const streak = this.#streaks.get(path);
    if (!streak) return "change";
    if (streak.isEcho) return "silent";
    streak.isEcho = streak.length >= LIMITS[!this.#suspects.has(path) ? "other" : isLikely ? "likely" : "suspect"];
    return streak.isEcho ? "echo" : "change";
  }
}
