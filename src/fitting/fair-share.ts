/** Keeps one question, or one user, from passing for many. */
import { groupBy } from '../lib/numbers';

/** No user counts for more than the tenth busiest does, and so none for over a tenth. Anyone may give a few. */
const USERS = { busiest: 10, few: 5 };

export interface Asked {
  question: string;
  /** A request without one is a user of its own. */
  user?: string | null;
}

export interface FairShare<T> {
  kept: T[];
  leftOut: { repeated_question: number; over_user_share: number };
}

/** Of `requests`, oldest first, the newest for each question, and each user's newest. */
export function fairShare<T extends Asked>(requests: readonly T[]): FairShare<T> {
  const counts = [...groupBy(requests, (one) => one.user ?? one).values()]
    .map((own) => new Set(own.map(({ question }) => question)).size)
    .sort((a, b) => b - a);
  const cap = Math.max(USERS.few, counts[USERS.busiest - 1] ?? 0);

  const questions = new Set<string>();
  const taken = new Map<string, number>();
  const leftOut = { repeated_question: 0, over_user_share: 0 };
  const kept: T[] = [];
  for (const request of requests.toReversed()) {
    const { question, user } = request;
    const theirs = user ? (taken.get(user) ?? 0) : 0;
    if (questions.has(question)) leftOut.repeated_question++;
    // A request that is left out here does not displace another user's on the same question.
    else if (theirs >= cap) leftOut.over_user_share++;
    else {
      questions.add(question);
      if (user) taken.set(user, theirs + 1);
      kept.push(request);
    }
  }
  return { kept: kept.reverse(), leftOut };
}
