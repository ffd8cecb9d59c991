import type { Services } from '.';
import { StepvoteError } from '../../lib/errors';
import { deleteUserRows } from '../store/erasure';
import { hasUsersUnderOtherSecret } from '../store/fingerprints';
import { fingerprintOf, hashUser } from './hash';

/** Never says `done` while the log may still hold something of the user's. */
export async function eraseUser(
  { db: { $client: d1 }, hash, writer }: Services,
  name: string,
): Promise<{ deleted: number; done: boolean }> {
  const user = await hashUser(hash, name);
  await writer.flush((row) => row.user === user);
  const erased = await deleteUserRows(d1, user, Date.now());
  if (erased.done && (await hasUsersUnderOtherSecret(d1, await fingerprintOf(hash)))) {
    throw new StepvoteError(
      'conflict',
      `Deleted ${erased.deleted} requests, but the log also has users' requests from under another LOG_SECRET. ` +
        'To search those too, erase again with that secret set.',
    );
  }
  return erased;
}
