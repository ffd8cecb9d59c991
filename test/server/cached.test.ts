import { expect, test, vi } from 'vitest';
import { Cached } from '../../src/server/services/cached';

function setUp() {
  const world = { now: 0, reads: 0, waits: 0, experiments: ['old'], down: false };
  const cache = new Cached(
    async () => {
      world.reads++;
      if (world.down) throw new Error('down');
      return world.experiments;
    },
    () => world.now,
  );
  async function requestAt(now) {
    world.now = now;
    const background = [];
    const before = world.reads;
    const known = await cache.get((work) => background.push(work));
    world.waits += world.reads - before - background.length;
    await Promise.all(background);
    return known;
  }
  return { world, requestAt };
}

test('under steady traffic only the first request waits, and a change shows within ten seconds', async () => {
  const { world, requestAt } = setUp();
  await requestAt(0);
  world.experiments = ['new'];
  for (let now = 100; now < 10_000; now += 100) await requestAt(now);
  expect(await requestAt(10_000)).toEqual({ value: ['new'], current: true });
  expect(world).toMatchObject({ reads: 2, waits: 1 });
});

test('after an idle spell a request sees the change at once', async () => {
  const { world, requestAt } = setUp();
  await requestAt(0);
  world.experiments = ['new'];
  expect((await requestAt(10_000)).value).toEqual(['new']);
});

test('while D1 is down requests do not wait for it, and recovery needs no help', async () => {
  vi.spyOn(console, 'error').mockReturnValue();
  const { world, requestAt } = setUp();
  await requestAt(0);
  world.down = true;
  for (const now of [20_000, 23_000, 26_000])
    expect(await requestAt(now)).toEqual({ value: ['old'], current: false });
  world.down = false;
  await requestAt(29_000);
  expect([(await requestAt(29_100)).current, world.waits]).toEqual([true, 2]);
});
