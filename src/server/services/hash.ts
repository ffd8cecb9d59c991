import type { Question } from '../../conversations/question';

/** Hashes `value` under a secret. Equal values hash alike only within one `scope`. */
export type Hash = (scope: string, value: string) => Promise<string>;

/** 96 bits of HMAC-SHA-256: no two users collide, and rows stay small. */
export function keyedHasher(secret: string): Hash {
  const encoder = new TextEncoder();
  let key: CryptoKey | undefined;
  return async (scope, value) => {
    key ??= await crypto.subtle.importKey(
      'raw',
      encoder.encode(secret),
      { name: 'HMAC', hash: 'SHA-256' },
      false,
      ['sign'],
    );
    const mac = await crypto.subtle.sign('HMAC', key, encoder.encode(`${scope}\n${value}`));
    return btoa(String.fromCharCode(...new Uint8Array(mac, 0, 12)));
  };
}

export function hashUser(hash: Hash, user: string): Promise<string> {
  return hash('user', user);
}

/** 36 bits, which tell a few thousand labels apart. Another key's questions never match. */
export async function hashQuestion(
  hash: Hash,
  key: string,
  { history, question }: Question,
): Promise<string> {
  return (await hash(`question ${key}`, [...history, question].join('\0'))).slice(0, 6);
}

/** Kept, since every row of the log carries it. */
const fingerprints = new WeakMap<Hash, string>();

/** Tells one secret from another in the log. */
export async function fingerprintOf(hash: Hash): Promise<string> {
  if (!fingerprints.has(hash)) fingerprints.set(hash, (await hash('fingerprint', '')).slice(0, 8));
  return fingerprints.get(hash)!;
}
