/** An isolate's copy of the experiments, so that the usual request reads nothing from D1. */
import type { Roster } from '../experiments/assignment';
import type { Experiment } from '../experiments/definition';
import { reportFault } from '../report';
import { withinMs } from '../time';

const REFRESH_MS = 5_000;
const EXPIRES_MS = 9_000;
const PATIENCE_MS = 2_000;

export class RosterCache {
  #experiments: readonly Experiment[] = [];
  #readAt = -Infinity;
  #triedAt = -Infinity;
  #failing = false;

  constructor(
    private readonly read: () => Promise<readonly Experiment[]>,
    private readonly now: () => number = Date.now,
  ) {}

  /** Waits for D1 only after an idle spell, and not at all while D1 is known to be down. */
  async get(inBackground: (work: Promise<void>) => void): Promise<Roster> {
    const expired = () => this.now() - this.#readAt > EXPIRES_MS;
    if (expired() && !this.#failing) await this.refresh();
    else if (this.now() - this.#triedAt > (this.#failing ? PATIENCE_MS : REFRESH_MS))
      inBackground(this.refresh());
    return { experiments: this.#experiments, current: !expired() };
  }

  async refresh(): Promise<void> {
    const started = (this.#triedAt = this.now());
    try {
      const experiments = await withinMs(PATIENCE_MS, this.read());
      if (started >= this.#readAt) [this.#experiments, this.#readAt] = [experiments, started];
      this.#failing = false;
    } catch (error) {
      this.#failing = true;
      reportFault('experiments_read_failed', undefined, error);
    }
  }
}
