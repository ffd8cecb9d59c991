/** Simulated experiments, with a reader who looks all the time and stops at the first winner. */
import { compareArms } from '../../src/experiments/verdict';
import { seeded } from '../../src/lib/random';

const EXPERIMENT = {
  metric: 'reward',
  arms: ['a', 'b'].map((name) => ({ name, weight: 1, strategy: {} })),
} as const;
const NONE = { n: 0, sum: 0, squares: 0 };

/**
 * Half of all requests come from 20 heavy users, a quarter from other returning ones. A user's own
 * rate of success lies anywhere from 0.3 to 0.9, so one user's requests are far from independent.
 * A fifth of the requests also count as diverged, which gives a fluke a second chance.
 *
 * With `ramp`, traffic goes from 10% to 50% to 100%, and everyone's rate falls by 0.1 each time.
 * That would fool an analysis whose arms filled at different times.
 */
export function simulate(
  seed: number,
  gain: number,
  requests: number,
  lookEvery: number,
  ramp = false,
) {
  const random = seeded(seed);
  const users: {
    arm: number;
    lot: number;
    counted?: boolean;
    rate: number;
    all: Tally;
    diverged: Tally;
  }[] = [];
  const arms = [0, 1].map(() => ({ units: 0, all: { ...NONE }, diverged: { ...NONE } }));
  for (let request = 1; request <= requests; request++) {
    const kind = random();
    const index =
      kind < 0.75 ? Math.floor(random() * (kind < 0.5 ? 20 : users.length)) : users.length;
    if (index >= users.length) {
      const arm = Number(random() < 0.5);
      users.push({
        arm,
        lot: ramp ? random() : 0,
        rate: 0.3 + 0.6 * random() + gain * arm,
        all: { n: 0, sum: 0 },
        diverged: { n: 0, sum: 0 },
      });
    }
    const user = users[Math.min(index, users.length - 1)];
    const stage = ramp ? Math.floor((3 * (request - 1)) / requests) : 0;
    if (user.lot >= [0.1, 0.5, 1][stage]) continue;
    if (!user.counted) arms[user.arm].units++;
    user.counted = true;
    const reward = Number(random() < user.rate - 0.1 * stage);
    count(reward, user.all, arms[user.arm].all);
    if (random() < 0.2) count(reward, user.diverged, arms[user.arm].diverged);
    const winner = request % lookEvery === 0 && compareArms(EXPERIMENT, arms).winner;
    if (winner) return { winner, users: users.length };
  }
  return { winner: null, users: users.length };
}

/** Each user sends one to five requests, and rates a right or a wrong reply with their arm's chance. */
export function simulateThumbs(
  seed: number,
  habits: { right: number; up: number; down: number }[],
  users: number,
) {
  const random = seeded(seed);
  const scoped = () => ({ all: { ...NONE }, diverged: NONE });
  const arms = habits.map(() => ({
    units: 0,
    ...scoped(),
    overRequests: { rate: scoped(), perRequest: scoped(), hasRewards: true },
  }));
  const look = () => compareArms({ ...EXPERIMENT, metric: 'outcome' }, arms);
  let everNamed = false;
  for (let user = 1; user <= users; user++) {
    const at = Number(random() < 0.5);
    const [arm, { right, up, down }] = [arms[at], habits[at]];
    const requests = 1 + Math.floor(random() * 5);
    let [ups, rated] = [0, 0];
    for (let request = 0; request < requests; request++) {
      const isRight = random() < right;
      if (random() >= (isRight ? up : down)) continue;
      [ups, rated] = [ups + Number(isRight), rated + 1];
    }
    const add = (value: number, { all }) => count(value, { n: 0, sum: 0 }, all);
    arm.units++;
    if (rated > 0) add(ups / rated, arm);
    add(rated / requests, arm.overRequests.rate);
    add(ups / requests, arm.overRequests.perRequest);
    everNamed ||= user % 20 === 0 && look().winner !== null;
  }
  return { everNamed, last: look() };
}

interface Tally {
  n: number;
  sum: number;
}

/** Adds a reward to a user's mean, and puts that mean in place of the old one in the arm's sums. */
function count(reward: number, user: Tally, arm: typeof NONE) {
  const before = user.n ? user.sum / user.n : 0;
  if (user.n++ === 0) arm.n++;
  user.sum += reward;
  arm.sum += user.sum / user.n - before;
  arm.squares += (user.sum / user.n) ** 2 - before ** 2;
}
