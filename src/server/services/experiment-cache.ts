/** An isolate's copy of the experiments, so that the usual request reads nothing from D1. */
import type { KnownExperiments } from '../../experiments/assignment';
import type { Experiment } from '../../experiments/definition';
import { reportFault } from '../../lib/report';
import { withinMs } from '../../lib/time';

const REFRESH_MS = 5_000;
const EXPIRES_MS = 9_000;
const TIMEOUT_MS = 2_000;

export class ExperimentCache {
  #experiments: readonly Experiment[] = [];
  #readAt = -Infinity;
  #triedAt = -Infinity;
  #failing = false;

  constructor(
    private readonly read: () => Promise<readonly Experiment[]>,
    private readonly now: () => number = Date.now,
  ) {}

  /** Waits for D1 only after an idle spell, and not at all while D1 is known to be down. */
  async get(inBackground: (work: Promise<void>) => void): Promise<KnownExperiments> {
    const expired = () => this.now() - this.#readAt > EXPIRES_MS;
    if (expired() && !this.#failing) await this.refresh();
    else if (this.now() - this.#triedAt > (this.#failing ? TIMEOUT_MS : REFRESH_MS))
      inBackground(this.refresh());
    return { experiments: this.#experiments, current: !expired() };
  }

  async refresh(): Promise<void> {
    const started = (this.#triedAt = this.now());
    try {
      const experiments = await withinMs(TIMEOUT_MS, this.read());
      if (started >= this.#readAt) [this.#experiments, this.#readAt] = [experiments, started];
      this.#failing = false;
    } catch (error) {
      this.#failing = true;
      reportFault('experiments_read_failed', undefined, error);
    }
  }
}
