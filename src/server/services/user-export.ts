import type { Services } from '.';
import { planUserExport } from '../store/export';
import { readRequests } from '../store/log';
import { hashUser } from './hash';
import { standingWarnings } from './readiness';
import { asLogged } from './requests';

/** One page of all that the log has of a user, oldest first. `next` is the following page's `after`. */
export async function exportUser(services: Services, name: string, after: string) {
  const { db, hash, writer } = services;
  const user = await hashUser(hash, name);
  await writer.flush((row) => row.user === user);
  const { ids, next } = await planUserExport(db, user, after);
  const requests = (await readRequests(db, ids)).map(asLogged);
  return { requests, next, warnings: await standingWarnings(services) };
}
