import { expect, test } from 'vitest';
import { Breaker } from '../../src/upstream/breaker';
import { UpstreamError } from '../../src/upstream/error';

function setUp() {
  const clock = { now: 0 };
  const breaker = new Breaker(() => clock.now);
  /** Whether the breaker let the work run. */
  async function reaches(failure?: UpstreamError, timeoutMs = 30_000) {
    let ran = false;
    await breaker
      .run(timeoutMs, async () => {
        ran = true;
        if (failure) throw failure;
      })
      .catch(() => undefined);
    return ran;
  }
  const failThrice = async (failure: UpstreamError, timeoutMs?: number) => {
    for (let count = 0; count < 3; count++) expect(await reaches(failure, timeoutMs)).toBe(true);
  };
  return { clock, reaches, failThrice };
}

test('opens after three failures, tries once every five seconds, and closes on success', async () => {
  const { clock, reaches, failThrice } = setUp();
  const down = new UpstreamError('unreachable');
  await failThrice(down);
  expect(await reaches()).toBe(false);
  clock.now += 5000;
  expect([await reaches(down), await reaches()]).toEqual([true, false]);
  clock.now += 5000;
  expect([await reaches(), await reaches()]).toEqual([true, true]);
});

test('an impatient caller cannot cut the others off', async () => {
  const { reaches, failThrice } = setUp();
  await failThrice(new UpstreamError('timeout'), 5);
  expect([await reaches(undefined, 5), await reaches(undefined, 30_000)]).toEqual([false, true]);
});

test.each(['cancelled', 'too_long', 'rejected'] as const)(
  '%s calls do not open it',
  async (reason) => {
    const { reaches, failThrice } = setUp();
    await failThrice(new UpstreamError(reason));
    expect(await reaches()).toBe(true);
  },
);

test('Retry-After holds back later requests too', async () => {
  const { clock, reaches } = setUp();
  await reaches(new UpstreamError('overloaded', 20_000));
  clock.now = 19_999;
  expect(await reaches()).toBe(false);
  clock.now = 20_000;
  expect(await reaches()).toBe(true);
});
