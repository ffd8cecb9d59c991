import { eq } from 'drizzle-orm';
import type { DrizzleD1Database } from 'drizzle-orm/d1';
import type { Entry } from './entry';
import { requests, texts } from './schema';

/** Writing an entry twice leaves one row. */
export async function writeEntry(db: DrizzleD1Database, { row, text }: Entry): Promise<void> {
  await db.batch([
    db.insert(requests).values(row).onConflictDoNothing(),
    ...(text ? [db.insert(texts).values({ id: row.id, body: text }).onConflictDoNothing()] : []),
  ]);
}

export async function readEntry(db: DrizzleD1Database, id: string) {
  const found = await db
    .select()
    .from(requests)
    .leftJoin(texts, eq(texts.id, requests.id))
    .where(eq(requests.id, id))
    .get();
  return found && { ...found.requests, text: found.texts?.body ?? null };
}

/** Resolves when D1 answers and has been migrated. */
export async function checkLog(db: DrizzleD1Database): Promise<void> {
  await db.select().from(requests).where(eq(requests.id, ''));
}
