/**
 * A queue as a folder: a file for each message, named `<id>.<failed attempts>.<due time>.json`.
 * Every change is one rename or one removal, so a crash leaves each message whole or gone.
 */
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { v7 as uuid } from 'uuid';

const NAME = /^([\da-f-]+)\.(\d+)\.(\d+)\.json$/;
const UNFINISHED = '.unfinished';

export interface Stored {
  folder: string;
  /** A UUIDv7, so ids sort by time. */
  id: string;
  failures: number;
  /** In ms since 1970. */
  due: number;
}

const pathOf = ({ folder, id, failures, due }: Stored) =>
  join(folder, `${id}.${failures}.${due}.json`);

/** Also removes what a crash left half written, whose sender was never told that it was saved. */
export async function prepare(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of await readdir(folder)) {
    if (name.endsWith(UNFINISHED)) await rm(join(folder, name), { force: true });
  }
}

/** Resolves once the message would survive a power cut. */
export async function save(folder: string, json: string): Promise<void> {
  const path = pathOf({ folder, id: uuid(), failures: 0, due: 0 });
  try {
    await writeFile(path + UNFINISHED, json, { mode: 0o600, flush: true });
    await rename(path + UNFINISHED, path);
  } finally {
    await rm(path + UNFINISHED, { force: true });
  }
  // Windows cannot flush a folder.
  if (process.platform === 'win32') return;
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

/** Oldest first. */
export async function list(folder: string): Promise<Stored[]> {
  return (await readdir(folder)).sort().flatMap((name) => {
    const [, id, failures, due] = NAME.exec(name) ?? [];
    return id ? [{ folder, id, failures: Number(failures), due: Number(due) }] : [];
  });
}

export function read(message: Stored): Promise<string> {
  return readFile(pathOf(message), 'utf8');
}

export function move(message: Stored, changes: Partial<Stored>): Promise<void> {
  return rename(pathOf(message), pathOf({ ...message, ...changes }));
}

export function remove(message: Stored): Promise<void> {
  return rm(pathOf(message), { force: true });
}
